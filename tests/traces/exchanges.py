"""Scripted exchanges in every protocol version. To record rcssserver's side: `python -m tests.traces.exchanges`.

Scripts have the syntax of `scenarios`, but each item is a client's name and its datagram.
"""

import json
import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from octokick.matches.rcssserver import run_server
from tests.traces.record import ScriptClient
from tests.traces.scenarios import NO_NOISE, Scenario

_TYPE_RANGES = "player_decay_delta new_dash_power_rate_delta kickable_margin_delta extra_stamina_delta"
SETTINGS = (
    NO_NOISE
    | {f"{prefix}_{end}": 0 for prefix in _TYPE_RANGES.split() for end in ("min", "max")}
    | {"catchable_area_l_stretch_max": 1, "auto_mode": False, "coach_w_referee": True, "half_time": 300}
    | {"kick_off_wait": 100, "fullstate_l": True, "random_seed": 1}
)
_LINE_UP = (
    "l1 (move -48.3 1.2); l2 (move -0.6 0.3); r1 (move -21.3 2.1); r2 (move -9.7 3.3); trainer (ear on); "
    "l1 (clang (ver 7 8))"
)
_SENSES = Scenario(
    f"""
    {_LINE_UP}; coach (change_player_type 2 4); coach (say (freeform "plan a"))
    trainer (start); trainer (move (player Right 1) 15.3 -2.1 171.3); trainer (move (player Right 2) 9.7 -3.3 160.4)
    l2 (kick 20 47.3)(turn_neck 12.3); r2 (change_view narrow); r1 (change_view wide high); coach (look)
    3x l2 (dash 60); r2 (turn 7.9)
    l2 (say "hello"); r2 (pointto 12 33.3); trainer (say come on)
    r1 (tackle 30); r2 (say "bye (1)"); l2 (change_view narrow low); l1 (sense_body); trainer (look)
    3x l2 (turn -5.3); coach (look)
    l2 (change_view normal high); r2 (synch_see); l1 (attentionto our 2)
    trainer (move (ball) 9.25 -3.1); r2 (tackle 40)
    4x -
    trainer (move (ball) 51.3 1.1 0 2 0); l1 (change_view narrow)
    2x coach (check_ball)
    """,
    SETTINGS,
)
_DETAILS = Scenario(
    f"""
    {_LINE_UP}; trainer (move (player Right 1) 15.3 -2.1 171.3)
    l2 (move -0.2 14.3); coach (change_player_type 2 goalie); r2 (ear (on our partial))(attentionto our 1)
    l2 (move -5.2 11.3); trainer (start); trainer (change_mode play_on); coach (team_graphic (0 0 "8 8 1 1"))
    l2 (long_kick 100 0)(turn_neck 10.3); l2 (say "twice")(say "twice"); l1 (ear (off Nobody)); trainer (start)
    l1 (change_view wide)(change_focus 5 80); r1 (say "first"); r1 (say "first"); trainer (eye maybe)
    l1 (change_view narrow high)
    l1 (change_view narrow)
    12x coach (say (freeform "window"))
    trainer (change_mode free_kick_l); coach (change_player_type 2 3); coach (change_player_type 1 3)
    coach (change_player_type 2 4); coach (change_player_type 1 5); trainer (recover)
    l1 (bye); coach (change_player_type 2 goalie); trainer (move (ball) -53.5 1); trainer (check_ball)
    -
    """,
    SETTINGS
    | {"freeform_wait_period": 5, "freeform_send_period": 2, "clang_mess_delay": 3, "say_coach_cnt_max": 3}
    | {"subs_max": 2, "hear_max": 1, "audio_cut_dist": 30},
)
_CLANG_MESSAGES = """
    (meta (ver 7.50) (ver 8))
    (info (6000 (and (true) "cond") (do our {1 2 11} (pos (quad (pt 1 2) (pt ball) (pt our 3) (pt .5 1e2))) "act")))
    (advice (clear) (20 (not (playm ki_our)) "named" (dont opp {0} (bto (arc (pt 0 0) 1 2 -90 180) {s p}) (htype 3))))
    (advice (1 (or (10 <= time) (goal_diff != -1)) (do our {X "y"} (pass {7}) (shoot) (clear (null)))))
    (define (definec "c" (ppos opp {2 3} 1 2 (reg "a" (pt 1 2 (pt ball))))) (definer "r" (pt opp 5)))
    (define (definea "a" (markl (tri (pt 1 1) ((pt ball) - (pt 1 2) * (pt 2 2) + (pt our X)) ((pt 0 0))))))
    (define (defined "d" (do our {4} (mark {9}) (oline (rec (pt 0 0) (pt 1 1))) (home "r"))))
    (define (definerule R1 direc ((bowner our {X}) ((unum X {2 3}) (do our {X} (hold))) (R2) all)))
    (rule (on R1) (off (R2 R3)))
    (delete all)
    (delete toolong_name)
    (delete pass)
    (freeform unquoted)
    (info (1 (true)))
    (advice (1 (bpos (pt 1)) "a"))
    (rule (on R1)) (rule (on R1))
""".strip().split("\n    ")
_CLANG = Scenario(
    f"""
    {_LINE_UP}; l2 (clang (ver 8 8))
    {"; ".join(f"coach (say {message})" for message in _CLANG_MESSAGES)}
    l2 (clang (ver 7 7)); {"; ".join(f"coach (say {message})" for message in _CLANG_MESSAGES)}
    trainer (start); trainer (change_mode play_on)
    12x {"; ".join(f"coach (say {_CLANG_MESSAGES[index]})" for index in (0, 1, 2, 4, 8, 9))}
    trainer (change_mode free_kick_l)
    -
    """,
    SETTINGS | {"clang_win_size": 5, "clang_mess_delay": 3, "clang_info_win": 2, "clang_del_win": 0},
)
_KEEPAWAY = Scenario(
    """
    trainer (ear on); trainer (start)
    2x -
    trainer (move (ball) 9 0 0 2 0)
    2x -
    trainer (move (player Right 2) 0 0); trainer (move (ball) 0.6 0)
    7x -
    """,
    SETTINGS | {"keepaway": True, "keepaway_log_fixed": True, "keepaway_log_dated": False},
)
EXCHANGES = {f"version_{version}": (_SENSES, version) for version in (7, 8, "9.3", *range(10, 20))}
EXCHANGES |= {"details": (_DETAILS, 19), "clang": (_CLANG, 19), "keepaway": (_KEEPAWAY, 19)}
PATH = Path(__file__).with_name("exchanges.json.xz")


def _flush(name, client):
    """The reply to a query shows that the server has read the earlier datagrams."""
    query, reply = ("(score)", "(score") if name[0] in "lr" else ("(team_names)", "(ok team_names")
    client.send(query)
    client.read_until(reply)


def _align_see_timer(client):
    """Step until the asynchronous `see` timer, whose period is three cycles, is in a known phase."""
    client.send("(change_view narrow low)")
    while True:
        client.messages.clear()
        client.send("(done)")
        client.read_until("(sense_body")
        client.messages.clear()
        client.read_until("(think")
        if sum(message.startswith("(see") for message in client.messages) == 1:
            return client.send("(change_view normal high)")


def _connect_client(name, version, port):
    if name == "trainer":
        client = ScriptClient(port + 1, f"(init (version {version}))")
    elif name == "coach":
        client = ScriptClient(port + 2, f"(init Left Boss (version {version}))")
    else:
        team = "Left" if name[0] == "l" else "Right"
        return ScriptClient(port, f"(init {team} (version {version}){' (goalie)' * (name[1] == '1')})")
    client.send("(eye on)")
    return client


def play_exchange(scenario, version, port):
    """For each cycle, the messages that each client received."""
    clients = {"l1": _connect_client("l1", version, port)}
    clients["l1"].read_until("(think")
    if float(version) < 18:
        _align_see_timer(clients["l1"])
    _flush("l1", clients["l1"])
    clients["l1"].messages.clear()
    for name in ("l2", "r1", "r2", "coach", "trainer"):
        clients[name] = _connect_client(name, version, port)
        _flush(name, clients[name])
    cycles, thinking = [], {"l1"}
    for items in [[], *scenario.cycles]:
        for name, _, datagram in (item.partition(" ") for item in items if item != "-"):
            clients[name].send(datagram)
            if datagram == "(bye)":
                thinking.remove(name)
                del clients[name]
                _flush("trainer", clients["trainer"])
                _flush("trainer", clients["trainer"])  # The first query may be read before the `(bye)`.
            else:
                _flush(name, clients[name])
        for name in thinking:
            clients[name].send("(done)")
        for client in clients.values():
            client.read_until("(think")
        thinking = set(clients)
        cycles.append({name: client.take_messages() for name, client in clients.items()})
    return cycles


def record_exchange(scenario, version):
    with TemporaryDirectory() as directory:
        with run_server(Path(directory), scenario.settings) as server:
            cycles = play_exchange(scenario, version, server.port)
        return {"cycles": cycles, "keepaway_log": "".join(path.read_text() for path in Path(directory).glob("*.kwy"))}


if __name__ == "__main__":
    recordings = {name: record_exchange(*exchange) for name, exchange in EXCHANGES.items()}
    PATH.write_bytes(lzma.compress(json.dumps(recordings).encode()))
