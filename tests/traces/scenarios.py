"""Scripts that are played on rcssserver, to record it, and on the simulator, to compare.

A line is one cycle, or with `Nx` in front N of them. Its items, split at `;`, happen in order:
`l2 (dash 100)` is a datagram from left's number 2; `ball X Y [VX VY]`, `put l2 X Y [BODY [VX VY]]`, `mode NAME`,
`start` and `recover` come from the trainer; `-` is nothing. Each team has three players, number 1 in goal.
"""

from typing import NamedTuple

NO_NOISE = {
    "player_rand": 0,
    "ball_rand": 0,
    "kick_rand": 0,
    "kick_rand_delta_factor": 0,
    "allow_mult_default_type": True,
}
LINE_UP = "put l1 -50 0.3 0; put l2 -10 5 0; put l3 -20 -8 0; put r1 50 -0.3 180; put r2 12 -6 180; put r3 30 9 180"


class Scenario(NamedTuple):
    script: str
    settings: dict

    @property
    def cycles(self):
        for line in self.script.strip().splitlines():
            count, _, rest = line.strip().partition("x ")
            repeated = count.isdigit()
            yield from [[item.strip() for item in (rest if repeated else line).split(";")]] * (
                int(count) if repeated else 1
            )


def create_exact_scenario(script, **settings):
    return Scenario(f"{LINE_UP}; start\nmode play_on\n{script.strip()}", NO_NOISE | settings)


def create_random_scenario(script, repeats, **settings):
    lines = "\n".join([script.strip()] * repeats)
    return Scenario(f"{LINE_UP}; start\nmode play_on\n{lines}", {"allow_mult_default_type": True} | settings)


EXACT = {
    "dashes": create_exact_scenario("""
        4x l2 (dash 100); r2 (dash 60 90); l3 (dash 100 180); r3 (dash 150 -33.4)
        3x l2 (dash -100); r2 (dash 100 -135); l3 (dash 30 270); r3 (dash 100)(dash 50 90)(turn 40)
        3x l2 (dash (l 100 0) (r 0 0)); r2 (dash (l 80 30) (r 60 -170)); l3 (dash (r 100 10)); r3 (dash (l 70 0))
        2x l2 (kick 10 0)(dash (l 50 0) (r 60 0))
        """),
    "legs_apart": create_exact_scenario("""
        3x l2 (dash (l 100 0))(dash (r 100 0)); r2 (dash (r 80 20))(dash (l 40 0))(dash (r 10 0))
        l3 (dash (l 50 0))(turn 9)
        2x l2 (dash (r 100 0)); r2 (dash (l 60 0))(attentionto our -1)
        """),
    "wide_goal": create_exact_scenario("put l2 35 3 0; put r2 -40 -5 170\n4x -", goal_width=30),
    "beyond_the_margin": Scenario(
        f"{LINE_UP}\nl2 (move -50 -50); r2 (move -70 36); l3 (move -23 45)\nstart\n3x -", NO_NOISE
    ),
    "offside_by_a_corner": create_exact_scenario("""
        ball 45 31; put l2 44.3 31 0; put l3 50.9 34.1 -90
        l2 (kick 40 20)
        12x l3 (kick 10 0)
        """),
    "turns": create_exact_scenario("""
        3x l2 (dash 100); r2 (turn 270); l3 (turn_neck 50.5); r3 (turn -33.3)(turn_neck -30)(turn_neck 10)
        4x l2 (turn 100); r2 (turn_neck 0); l3 (turn_neck -200); r3 (turn_neck 11)
        """),
    "stamina": create_exact_scenario(
        """
        60x l2 (dash 100); r2 (dash 100 180)
        40x l2 (dash 70 90)
        recover
        2x l2 (dash 100)
        """,
        stamina_max=1500,
        stamina_capacity=3000,
        ball_stuck_area=0,
    ),
    "player_types": Scenario(
        f"""{LINE_UP}; start
        mode play_on; ball -9.3 5.2
        l2 (kick 50 30)
        6x l2 (dash 100); l3 (dash 100 45); r2 (dash 80); r3 (dash 100)
        2x l2 (turn 90); l3 (turn -120); r2 (turn 45)""",
        NO_NOISE | {"allow_mult_default_type": False, "random_seed": 5},
    ),
    "kicks": create_exact_scenario("""
        ball -9.4 5.3
        l2 (kick 100 20)
        4x l2 (kick 100 0)
        ball -10.7 4.4 0.3 0.1; l2 (kick -60 100)
        2x -
        ball -9.2 5 2.5 0; l2 (kick 130 -200)
        2x -
        ball 0 0; put l2 -0.7 0 0; put r2 0.8 0.1 180; l2 (kick 100 10); r2 (kick 100 -150)
        3x -
        """),
    "tackles": create_exact_scenario("""
        ball -9.55 5.1; l2 (tackle 40); r2 (tackle 0); put r3 -11 7 90; r3 (tackle 0 on)
        5x l2 (dash 100); r2 (turn 30)
        2x l2 (dash (l 100 0) (r 100 0))
        6x l2 (dash 100); r2 (turn 30)
        """),
    "collisions": create_exact_scenario("""
        put l2 0 10 0; put r2 2 10.2 180; put l3 -3 -5 0; ball 0 -5.1 -1 0
        6x l2 (dash 100); r2 (dash 100)
        put l2 5 5; put l3 5.3 5.1; put r2 5.1 5.4
        3x -
        mode kick_in_l; ball 10 -34; put l2 8.9 -33.9 0
        3x l2 (dash 100)
        """),
    "posts": create_exact_scenario("""
        ball 50 7 1.5 0.02; put l2 -50 -7 180
        6x l2 (dash 100)
        ball -51 -6.2 -1.5 -0.95
        4x -
        """),
    "views": create_exact_scenario("""
        l2 (change_view narrow); r2 (change_view wide high); l3 (change_view narrow low); ball -4 9 1 -0.5
        7x l2 (dash 70 20)(turn_neck 11); r2 (turn 47); l3 (turn -61); r3 (dash 100)
        l2 (change_focus 15 20); r2 (change_focus 50 -170); r3 (change_view narrow)
        5x l2 (turn 70); r2 (turn 15)
        r2 (change_view narrow); l2 (change_focus -5 0); put l3 -54 -36 30; put r3 51 5 170; put l1 0 37.5 100
        12x l3 (turn 31); r3 (turn 31); l1 (turn 33); put r2 -8.5 6.5
        """),
    "speech_and_gestures": create_exact_scenario("""
        l2 (say "pass (3)"); r2 (say yo)(turn 3); l3 (pointto 10 30)
        l2 (say "elevenchars"); r1 (say "far"); l3 (pointto 5 0); l1 (attentionto our 3); r3 (attentionto l 2)
        l2 (say "a"); l3 (say "b"); r2 (attentionto opp 3); put r3 45 30; put r1 52 0; r1 (attentionto our 1)
        l1 (attentionto off); r2 (pointto 20 -85.5)
        4x l3 (dash 100)
        l3 (pointto off)
        18x r2 (turn 10.7)
        l2 (turn 10)(bogus)(turn_neck 10); r2 (turn 5.); l3 (turn -.5e2)
        """),
    "kick_off": Scenario(
        """
        l1 (move -50 0); l2 (move -0.7 0.1); l3 (move -5 -9); r1 (move -50 0); r2 (move -3 2); r3 (move -20 4)
        2x l2 (kick 50 0); l3 (dash 100); r2 (turn 170)
        start
        8x l3 (dash 100); r2 (dash 100); r3 (move -5 0)
        l2 (kick 40 150)
        3x l3 (dash 100)
        """,
        NO_NOISE,
    ),
    "goal": create_exact_scenario("""
        ball 48 3 2 0.5
        4x -
        l2 (move -1 -3); r2 (move -0.7 0); r3 (move -20 0); put l3 45 5
        50x l3 (dash 100 170)
        r2 (kick 30 0)
        ball -49 -5 -2.5 -0.3
        5x -
        """),
    "outs": create_exact_scenario("""
        put l2 10 31 90; ball 10 31.6; put r2 14 30; l2 (kick 60 0)
        5x l2 (dash 100)
        put r2 10 34.6 -90; r2 (kick 70 0)
        2x -
        put r3 50 20 0; ball 50.6 20; r3 (kick 60 0); put r2 50 31
        6x -
        put l2 52 33.5 -135; l2 (kick 60 0)
        put l2 -49 -20 180; ball -49.6 -20; l2 (kick 90 0); put l3 -55 -35
        5x -
        mode play_on; ball 0 33 0 1.5
        3x -
        """),
    "goal_kick": create_exact_scenario("""
        put l2 49 -15 0; ball 49.6 -15; l2 (kick 90 0); put l3 45 18
        5x l3 (dash 100 90)
        put r1 47.6 -9.16 180; r1 (kick 20 0)
        r1 (kick 30 0)
        2x -
        ball 37 0; put l2 36.4 0 0; l2 (kick 50 0)
        2x -
        r1 (kick 100 0)
        8x -
        """),
    "untaken_restarts": create_exact_scenario(
        """
        mode free_kick_r; ball 40 5; put l2 38 4; put r3 41 7
        14x -
        ball 3 3; put l2 0.2 0.1
        16x -
        ball 47 9.16; mode goal_kick_r
        14x -
        """,
        drop_ball_time=12,
    ),
    "offside": create_exact_scenario("""
        put l3 35 -4 180; put l2 20 0 0; ball 20.6 0; l2 (kick 80 -15); put r2 25 10; put r3 28 12
        4x -
        ball 34.3 -4; l3 (kick 50 0)
        34x -
        put r2 28.6 -4 180; r2 (kick 30 0)
        put r3 -30 3 0; put l2 -10 9; put l3 -12 -9; put r2 -5 0 180; ball -5.6 0; r2 (kick 20 0)
        ball -28 3; r3 (kick 50 0)
        33x -
        """),
    "offside_by_collision": create_exact_scenario("""
        put l3 33 0.1 180; put l2 29 -0.4 0; ball 29.6 0; l2 (kick 40 0); put r3 25 5
        38x -
        """),
    "onside": create_exact_scenario("""
        put l3 29 -4 180; put l2 20 0 0; ball 20.6 0; l2 (kick 20 0)
        ball 28.3 -4; l3 (kick 20 0)
        mode kick_in_l; ball 20 34; put l2 20 34.6 -90; put l3 45 25 0; l2 (kick 20 0)
        ball 45.6 25; l3 (kick 10 0)
        2x -
        """),
    "catch": create_exact_scenario("""
        put r2 -44 0 180; ball -44.6 0; r2 (kick 70 0)
        l1 (catch 0); l2 (catch 0)
        5x -
        ball -49.2 0.5; l1 (catch 10)
        2x l1 (turn 40)
        l1 (move -40 5)
        l1 (move -38 -10)
        l1 (move -45 0)
        2x l1 (dash 100)
        l1 (kick 80 0)
        3x -
        """),
    "catch_faults": create_exact_scenario("""
        put l1 -30 0 0; ball -29.2 0; l1 (catch 0); put l2 -27 3
        34x -
        mode play_on; ball 49.2 -0.3; r1 (catch 0)
        r1 (move -30 10)
        34x -
        """),
    "punch": create_exact_scenario("ball -49.1 0.5 -1 0.3; l1 (catch 5)\n4x -", catch_probability=0),
    "back_pass": create_exact_scenario("""
        put l2 -45 0 180; ball -45.6 0; l2 (kick 50 0); put l3 -52.6 2
        2x -
        l1 (catch 0)
        34x -
        put r2 -46.3 -0.1 180; put l1 -50 20; put l3 -50 -20; r2 (kick 100 0)
        5x -
        """),
    "own_rebound": create_exact_scenario("""
        put r2 -45 0 180; ball -45.6 0; r2 (kick 10 0)
        ball -49.3 0.3; l1 (kick 2 0)
        l1 (catch 0)
        3x -
        """),
    "free_kick_fault": create_exact_scenario("""
        mode free_kick_l; ball -9.4 5
        l2 (kick 3 0)
        l2 (kick 3 0)
        l2 (dash 30)
        l2 (kick 10 0)
        34x -
        """),
    "fouls_and_cards": create_exact_scenario(
        """
        ball 0.3 1.3; put l2 0 1 0; put r2 -0.62 1 0 -0.1 0.1; l2 (dash 1); r2 (tackle 0 on)
        34x l2 (turn 5)
        mode play_on; put l2 40 0 0; put r2 39.38 0 0 -0.1 0.1; ball 40.3 0.3; l2 (dash 1); r2 (tackle 0 on)
        34x -
        mode play_on; put l2 0 1 0; put r3 0.5 1.8 -90 0 0.1; ball 0.5 1.1; r3 (tackle 0 true)
        3x -
        """,
        foul_detect_probability=1,
        tackle_dist=10,
        tackle_width=10,
    ),
    "plain_foul": create_exact_scenario(
        """
        put r2 -40 0 180; put l2 -39.38 0 180 0.1 0.1; ball -40.3 0.3; r2 (dash 1); l2 (tackle 0)
        34x -
        """,
        foul_detect_probability=1,
        tackle_dist=10,
        tackle_width=10,
    ),
    "illegal_defense": create_exact_scenario(
        """
        put l2 -40 5; put l3 -37 -19; put r2 -20 0 180; ball -20.6 0; r2 (kick 10 0)
        3x -
        put l3 -37 -21
        put l3 -37 -19
        42x -
        put r2 -40.9 0 180; r2 (kick 20 90)
        3x -
        """,
        illegal_defense_number=3,
        illegal_defense_duration=6,
    ),
    "halves": create_exact_scenario(
        """
        put r2 12 -6; put l2 -3 2
        20x l3 (dash 100 180)
        2x r2 (move -0.7 0)
        start
        r2 (kick 20 0)
        22x l3 (dash 100 90)
        """,
        half_time=2,
    ),
    "extra_time_and_shoot_out": create_exact_scenario(
        """
        put l2 -3 2
        10x l3 (dash 100 180)
        start
        11x l3 (dash 100 90)
        start
        11x l3 (dash 100 90)
        start
        15x r3 (dash 50)
        put l2 10.3 0.6 -90; put r2 -10.3 0.6 -90; l2 (kick 10 0); r2 (kick 10 0)
        ball 0 33.9 0 1
        6x -
        put l2 -10.6 0.1 0; put r2 10.6 0.1 180; put l3 9.7 0.9 0; put r3 -9.7 0.9 0
        2x r2 (kick 5 0); r3 (kick 5 0); l2 (kick 5 0); l3 (kick 5 0)
        put l2 1 3; put l3 -2 -5; put r2 3 -2; put r3 -4 4
        60x -
        """,
        half_time=1,
        extra_half_time=1,
        nr_extra_halfs=2,
        penalty_shoot_outs=True,
        pen_setup_wait=3,
        pen_ready_wait=4,
        pen_before_setup_wait=2,
        pen_taken_wait=6,
        pen_nr_kicks=2,
        pen_max_extra_kicks=1,
    ),
}

# An opponent overlaps the ball as it is caught. That is a touch, so the catch follows no back pass.
OVERLAP_AT_CATCH = create_exact_scenario("""
    put l2 -45 0 180; ball -45.6 0; l2 (kick 10 0)
    put r2 -49 0.75; ball -49.2 0.5; l1 (catch 10)
    3x -
    """)
_SIDE_NOISE = {"prand_factor_l": 3, "prand_factor_r": 0.4, "kick_rand_factor_l": 0.4, "kick_rand_factor_r": 1.8}
_SIDE_NOISE |= {"team_actuator_noise": True, "ball_rand": 0, "tackle_cycles": 1, "ball_stuck_area": 0}
_SIDE_NOISE_SCRIPT = """
    put l2 -10 5 0 0.3 0; put r2 12 -6 0 0.3 0; put l3 -20 -8 0; put r3 30 9 0; recover
    l2 (dash 100); r2 (dash (l 100 0) (r 40 0)); l3 (turn 40); r3 (turn 40); ball -49.3 0.5; l1 (kick 90 0)
    ball 49.3 -0.5; r1 (kick 90 0)
    ball -49.5 0.3; l1 (tackle 30)
    ball 49.5 -0.3; r1 (tackle 30)
    """

RANDOM = {
    "side_noise": create_random_scenario(_SIDE_NOISE_SCRIPT, 200, **_SIDE_NOISE),
    "side_noise_assigned_types": create_random_scenario(
        """
        ball -49.3 0.5; l1 (kick 90 0)
        ball -9.3 5.5; l2 (kick 90 0)
        """,
        200,
        **_SIDE_NOISE | {"allow_mult_default_type": False, "kick_rand_delta_factor": 0},
    ),
    "noise": create_random_scenario(
        "put l2 -10 5 0 0.3 0; put r2 12 -6 0 0.3 0; ball 0 20 2 0; l2 (dash 100); r2 (turn 90); recover", 400
    ),
    "kick_noise": create_random_scenario("ball -9.3 5.5 -1 0.5; l2 (kick 90 0)", 400, ball_rand=0, ball_stuck_area=0),
    "tackle_probability": create_random_scenario(
        "ball -8.35 5.9; l2 (tackle 30)", 500, ball_rand=0, tackle_cycles=1, ball_stuck_area=0
    ),
    "foul_probability": create_random_scenario(
        "mode play_on; ball 0.3 1.3; put l2 0 1 0; put r2 -0.62 1 0 -0.1 0.1; l2 (dash 1); r2 (tackle 0)",
        400,
        tackle_cycles=1,
    ),
    "detail_at_range": create_random_scenario(
        "put r2 15 5; put r3 25 8; ball 20 0; l2 (change_view narrow)", 400, ball_stuck_area=0
    ),
}
SCENARIOS = EXACT | RANDOM | {"overlap_at_catch": OVERLAP_AT_CATCH}
