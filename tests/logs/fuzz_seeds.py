"""A small valid file for each log parser, for tests.fuzz to mutate."""

import json

from tests.logs.samples import convert_to_server_17_layout, format_log, read_sample


def truncate_lines(name, line_count):
    """The sample's first two lines and its last `line_count`."""
    lines = read_sample(name).splitlines(keepends=True)
    return b"".join(lines[:2] + lines[-line_count:])


def create_log_seeds():
    records = json.loads(read_sample("json.rcg"))
    old_records = convert_to_server_17_layout(records[:6] + records[-6:])
    monitor_show = (
        "(show 7 (pm 7) (tm A null 2 1) ((b) 3 4 0 0) ((n 0) -1 0 (v h 90)) ((r 3) 2 0x1 1 2 0 0 0 0 (fl 9)))"
    )
    return [
        *(truncate_lines(name, 12) for name in ("v6.rcg", "json.rcg", "v1-converted.rcg", "v2-converted.rcg")),
        truncate_lines("v6.rcl", 150),
        f"JSON\n{json.dumps(old_records)}".encode(),
        json.dumps(old_records, sort_keys=True).encode(),
        format_log(*[monitor_show] * 3).encode(),
        read_sample("v1.rcg")[:12_000],
        read_sample("v2.rcg")[:3000],
        read_sample("v3.rcg")[:8000],
    ]
