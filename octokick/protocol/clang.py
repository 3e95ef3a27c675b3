"""The coaches' language, CLang: checking a message, and writing it as rcssserver passes it on to the players."""

import re
from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

VERSIONS = 7, 8
_MAX_NAME_LENGTH, _MAX_DEPTH = 8, 48
_LEXEME = re.compile(r'[-+]?(?:\d*\.\d+|\d+)(?:[eE][-+]?\d+)?|"[^"]*"|[A-Za-z_]\w*|[<>=!]=|\S', re.ASCII)
_MODES = (
    "bko time_over play_on ko_our ko_opp ki_our ki_opp fk_our fk_opp ck_our ck_opp gk_our gk_opp gc_our gc_opp "
    "ag_our ag_opp"
)
_MIRRORED_COMPARISONS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_TERMINALS = {
    "INT": r"[-+]?\d{1,9}",
    "NUMBER": r"[-+]?(\d*\.\d+|\d+)([eE][-+]?\d+)?",
    "TEXT": r'"[-0-9A-Za-z().+*/?<>_ ]+"',
    "NAME": rf'"[-0-9A-Za-z().+*/?<>_ ]{{1,{_MAX_NAME_LENGTH}}}"',
    "RAW_NAME": rf'"[-0-9A-Za-z().+*/?<>_ ]{{1,{_MAX_NAME_LENGTH - 2}}}"',  # rcssserver counts and keeps its quotes.
    "VARIABLE": rf"(?![cdps])[A-Za-z_]\w{{0,{_MAX_NAME_LENGTH - 1}}}",
    "TEAM": "our|opp",
    "MODE": _MODES.replace(" ", "|"),
    "QUANTITY": "time|opp_goals|our_goals|goal_diff",
    "COMPARISON": "|".join(_MIRRORED_COMPARISONS),
    "OPERATOR": r"[-+*/]",
}


class Production(NamedTuple):
    """In `pattern`, `Name` is a nonterminal, `NAME` a terminal, a suffix `+` repeats, and `a|b` is either word."""

    pattern: str
    version: int | None = None
    """The CLang version that a player needs for it."""
    format_parts: Callable[..., str] | None = None
    """Writes it from its parts without parentheses, where rcssserver does not simply repeat it."""


def _format_expression(point: str, operations: list[str]) -> str:
    """Parenthesize each operation, with the usual precedence."""
    terms = [point]
    for operation in operations:
        if operation[0] in "*/":
            operator, _, term = terms[-1].partition(" ") if len(terms) > 1 else ("", "", terms[-1])
            terms[-1] = f"{operator} ({term} {operation})".lstrip()
        else:
            terms.append(operation)
    return reduce(lambda left, operation: f"({left} {operation})", terms)


def _format_moves(_open: str, moves: list[str], _close: str) -> str:
    return "{" + "".join(move for move in "pdcs" if move in moves) + "}"


def _format_number(number: str) -> str:
    return "(null)" if int(number) == 12 else str(int(number) % 2**32)


GRAMMAR: dict[str, list[Production]] = {
    "Message": [
        Production("( freeform TEXT )"),
        Production("( unsupported_clang )"),
        Production("( meta Version+ )", 7),
        Production("( info|advice Token+ )", 7),
        Production("( define Definition+ )"),
        Production("( rule Activation+ )", 8, lambda _, activations: f"(rule {''.join(activations)})"),
        Production("( delete Identifiers )", 8),
    ],
    "Version": [Production("( ver NUMBER )")],
    "Token": [Production("( clear )"), Production("( INT Condition Directive+ )")],
    "Definition": [
        Production("( definec NAME Condition )"),
        Production("( defined NAME Directive )"),
        Production("( definer NAME Region )"),
        Production("( definea NAME Action )"),
        Production("( definerule VARIABLE model|direc Rule )", 8),
    ],
    "Activation": [Production("( on|off Identifiers )")],
    "Identifiers": [
        Production("all"),
        Production("VARIABLE"),
        Production("( VARIABLE )", None, lambda name: name),
        Production("( VARIABLE+ )"),
    ],
    "Rule": [Production("( Condition Directive+ )"), Production("( Condition Rule+ )"), Production("Identifiers")],
    "Directive": [
        Production("NAME"),
        Production(
            "( do|dont TEAM Players Action+ )",
            None,
            lambda verb, team, players, actions: f"({verb} {team} {players} {''.join(actions)})",
        ),
    ],
    "Action": [
        Production("NAME"),
        Production("( pos|home|markl|oline Region )"),
        Production("( bto|mark|markl Players )"),
        Production("( bto Region Moves )"),
        Production("( htype INT )"),
        Production("( pass|dribble|clear Region )", 8),
        Production("( pass|tackle Players )", 8),
        Production("( shoot|hold|intercept )", 8),
    ],
    "Moves": [Production("{ p|d|c|s+ }", None, _format_moves)],
    "Condition": [
        Production("RAW_NAME", None, lambda name: f'"{name}"'),
        Production("( true|false )"),
        Production("( ppos TEAM Players INT INT Region )"),
        Production("( bpos Region )"),
        Production("( bowner TEAM Players )"),
        Production("( playm MODE )"),
        Production("( and|or Condition+ )"),
        Production("( not Condition )"),
        Production("( QUANTITY COMPARISON INT )", 8),
        Production(
            "( INT COMPARISON QUANTITY )",
            8,
            lambda value, comparison, quantity: f"({quantity} {_MIRRORED_COMPARISONS[comparison]} {value})",
        ),
        Production("( unum Variable Players )", 8),
    ],
    "Region": [
        Production("NAME"),
        Production("( null )"),
        Production("( quad Point Point Point Point )", 7, lambda *parts: f"({' '.join(parts[:-1])})"),
        Production("( arc Point NUMBER NUMBER NUMBER NUMBER )"),
        Production("( reg Region+ )"),
        Production("( tri Point Point Point )", 8),
        Production("( rec Point Point )", 8),
        Production("Point"),
    ],
    "Point": [
        Production("( pt ball )"),
        Production("( pt NUMBER NUMBER )"),
        Production("( pt NUMBER NUMBER Point )"),
        Production("( pt TEAM Number )"),
        Production("( pt TEAM Variable )", 8),
        Production("( Point )", None, lambda point: point),
        Production("( Point Operation+ )", 8, _format_expression),
    ],
    "Operation": [Production("OPERATOR Point")],
    "Variable": [Production("VARIABLE"), Production("RAW_NAME")],
    "Number": [Production("INT", None, _format_number)],
    "Player": [Production("Number"), Production("VARIABLE", 8), Production("NAME", 8, lambda name: name[1:-1])],
    "Players": [Production("{ Player+ }", None, lambda _open, players, _close: "{" + " ".join(players[::-1]) + "}")],
}
_PATTERNS = " ".join(production.pattern for productions in GRAMMAR.values() for production in productions)
_KEYWORDS = frozenset(re.findall(r"\b[a-z_]+\b", " ".join([_PATTERNS, _MODES, "our opp time hear say"])))


class Message(NamedTuple):
    text: str
    required_versions: frozenset[int]

    @property
    def kind(self) -> str:
        """Its first word, such as `freeform`."""
        return self.text[1:-1].partition(" ")[0]

    def is_supported(self, oldest: int, newest: int) -> bool:
        """Whether a player that reads these versions can read it."""
        readable = {version for version in VERSIONS if oldest <= version <= newest}
        return bool(readable) and self.required_versions <= readable


def parse_message(text: str) -> Message | None:
    """None if `text` is not CLang."""
    lexemes = [*_LEXEME.findall(text), ""]

    @cache
    def parse_symbol(symbol: str, index: int, depth: int) -> tuple[Message, int] | None:
        """The symbol at lexeme `index`, and the index after it."""
        if symbol not in GRAMMAR:
            terminal = _parse_terminal(symbol, lexemes[index])
            return (Message(terminal, frozenset()), index + 1) if terminal else None
        matches = (parse_production(production, index, depth) for production in GRAMMAR[symbol])
        return next(filter(None, matches), None) if depth < _MAX_DEPTH else None

    def parse_production(production: Production, index: int, depth: int) -> tuple[Message, int] | None:
        parts: list[str | list[str]] = []
        versions, words = {production.version} if production.version else set[int](), list[str]()
        for symbol in production.pattern.split():
            items, is_repeated = list[str](), symbol.endswith("+")
            while (is_repeated or not items) and (
                match := parse_symbol(symbol.removesuffix("+"), index, depth + production.pattern.startswith("("))
            ):
                (item, item_versions), index = match
                items.append(item)
                versions |= item_versions
            if not items:
                return None
            if symbol not in ("(", ")"):
                parts.append(items if is_repeated else items[0])
                words += items
        plain = f"({' '.join(words)})" if production.pattern.startswith("(") else " ".join(words)
        formatted = production.format_parts(*parts) if production.format_parts else plain
        return Message(formatted, frozenset(versions)), index

    match = parse_symbol("Message", 0, 0)
    return match[0] if match and match[1] == len(lexemes) - 1 else None


def _parse_terminal(symbol: str, lexeme: str) -> str | None:
    if symbol not in _TERMINALS:
        return lexeme if lexeme in symbol.split("|") else None
    if not re.fullmatch(_TERMINALS[symbol], lexeme) or (symbol == "VARIABLE" and lexeme in _KEYWORDS):
        return None
    return str(int(lexeme)) if symbol == "INT" else f"{float(lexeme):g}" if symbol == "NUMBER" else lexeme
