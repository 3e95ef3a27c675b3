import socket

import pytest

from octokick.server.sending import MessageSender


@pytest.mark.parametrize(("message_count", "message_size"), [(1, 5), (3, 700), (70, 10), (5, 6000)])
def test_each_message_is_one_datagram_even_beyond_one_batch(message_count, message_size):
    messages = [(b"%d" % index).ljust(message_size, b".") + b"\0" for index in range(message_count)]
    with socket.socket(type=socket.SOCK_DGRAM) as receiver, socket.socket(type=socket.SOCK_DGRAM) as sender:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        sender.connect(receiver.getsockname())
        MessageSender().send_messages(sender, b"".join(messages))
        assert [receiver.recv(8192) for _ in messages] == messages
