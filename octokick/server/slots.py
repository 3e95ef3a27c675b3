"""The record that the server's kernels keep for each player."""

from typing import Annotated

from octokick.core.structs import Struct, UInt8, Vector
from octokick.game.command import Command
from octokick.game.percept import Percept
from octokick.protocol.scanning import Cursor
from octokick.protocol.versions import SenseFormat


class PlayerSlot(Struct):
    is_remote: bool
    has_full_state: bool
    is_asynchronous: bool
    sense_format: SenseFormat
    # The `ear` settings, for the player's own team and then for the other.
    hears_complete: Annotated[Vector[UInt8], 2]
    hears_partial: Annotated[Vector[UInt8], 2]
    cursor: Cursor
    command_cursor: Cursor  # At the start of the last command read.
    command: Command
    percept: Percept
