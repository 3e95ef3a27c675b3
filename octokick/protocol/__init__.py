"""rcssserver's protocol in both directions, with no sockets and no clock."""
