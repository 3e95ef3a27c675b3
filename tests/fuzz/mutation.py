"""Random edits of valid input."""

TOKENS = [
    *(bytes([byte]) for byte in b'(){}[]",:=#~G1\\ \n\r\t\0-.e90_\xff'),
    *(b"nan", b"inf", b"1e999", b"-1e9", b"0x", b"9" * 12, b"9" * 30, b" 99", b"null", b"true", b"[" * 2000),
    *(b"(l 12)", b"(show ", b'"unum":0,', b"(say ", b"Recv ", b"((b) 0 0)" * 300, b'((p "Left" 3) 1 1)' * 40),
]


def mutate_bytes(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        offset, copy_offset = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        replacement = rng.choice([b"", content[copy_offset:][:40], rng.randbytes(2), *[rng.choice(TOKENS)] * 3])
        # A mutation that keeps the length leaves a binary log's later records aligned.
        content[offset : offset + rng.choice([0, 1, 1, 3, 12, *[len(replacement)] * 2])] = replacement
    return bytes(content[: rng.randrange(len(content) + 1)] if rng.random() < 0.2 else content)
