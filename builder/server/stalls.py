"""Has the system end a connection whose client has stopped reading, or stopped in the middle of its request."""

import socket
import struct
import sys

STALL_SECONDS = 20


def drop_stalled(listener: socket.socket) -> None:
    """Each connection that it accepts inherits this. The time counts from the last byte that moved."""
    milliseconds = STALL_SECONDS * 1000
    span = struct.pack("L", milliseconds) if sys.platform == "win32" else struct.pack("ll", STALL_SECONDS, 0)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, span)
    if sys.platform == "linux":  # which also frees what the system has buffered
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, span)
