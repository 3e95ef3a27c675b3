"""The records of binary game logs: C structs in network byte order, with natural alignment."""

import numpy as np

from octokick.game.parameters import ParameterValue
from octokick.game.pitch import PLAYER_COUNT

NO_INFO, SHOW, MESSAGE, DRAW, BLANK, PLAY_MODE, TEAMS, PLAYER_TYPE, SERVER_PARAMETERS, PLAYER_PARAMETERS = range(10)
"""The record types. A record starts with its type as a 16-bit integer."""
V1_BODY_BYTES, DRAW_BYTES = 2050, 74
SHORT_SCALE, LONG_SCALE = 16.0, 65536.0
"""The fixed-point scales of 16-bit and 32-bit values."""


def _create_layout(*groups: tuple[object, str]) -> np.dtype[np.void]:
    """Each group is a type and the names of consecutive fields of that type. `_` is a field that we do not use."""
    fields = [(name, field_type) for field_type, names in groups for name in names.split()]
    named_fields = [(f"_{index}" if name == "_" else name, kind) for index, (name, kind) in enumerate(fields)]
    return np.dtype(named_fields, align=True)


_SHORT, _FLAGS, _LONG = ">i2", ">u2", ">i4"
_TEAM = _create_layout(("S16", "name"), (_FLAGS, "score"))
TEAMS_LAYOUT = _create_layout(((_TEAM, 2), "teams"))

_V2_OBJECT = _create_layout((_FLAGS, "state"), (_SHORT, "_ _ body x y"))
V2_SHOW_LAYOUT = _create_layout(
    ("u1", "mode"),
    ((_TEAM, 2), "teams"),
    (_V2_OBJECT, "ball"),
    ((_V2_OBJECT, PLAYER_COUNT), "players"),
    (_FLAGS, "time"),
)
"""Version 1 has the same."""

V3_COUNTS = ("kick", "dash", "turn", "say", "turn_neck", "catch", "move", "change_view")
_V3_PLAYER = _create_layout(
    (_FLAGS, "state type"),
    (_LONG, "x y vx vy body neck view_angle"),
    (_SHORT, "_"),
    (_LONG, "stamina effort recovery"),
    (_FLAGS, " ".join(V3_COUNTS)),
)
V3_SHOW_LAYOUT = _create_layout(
    (_create_layout((_LONG, "x y vx vy")), "ball"), ((_V3_PLAYER, PLAYER_COUNT), "players"), (_FLAGS, "time")
)

# A name that ends in `?` was a spare field in older servers, so zero means that it is not set.
PARAMETER_LAYOUTS = {
    PLAYER_TYPE: _create_layout(
        (_SHORT, "id"),
        (_LONG, "player_speed_max stamina_inc_max player_decay inertia_moment dash_power_rate player_size"),
        (_LONG, "kickable_margin kick_rand extra_stamina effort_max effort_min"),
        (_LONG, "kick_power_rate? foul_detect_probability? catchable_area_l_stretch?" + 7 * " _"),
    ),
    SERVER_PARAMETERS: _create_layout(
        (_LONG, "goal_width inertia_moment player_size player_decay player_rand player_weight player_speed_max"),
        (_LONG, "player_accel_max stamina_max stamina_inc_max recover_init recover_dec_thr recover_min recover_dec"),
        (_LONG, "effort_init effort_dec_thr effort_min effort_dec effort_inc_thr effort_inc kick_rand"),
        (_SHORT, "team_actuator_noise"),
        (_LONG, "prand_factor_l prand_factor_r kick_rand_factor_l kick_rand_factor_r ball_size ball_decay ball_rand"),
        (_LONG, "ball_weight ball_speed_max ball_accel_max dash_power_rate kick_power_rate kickable_margin"),
        (_LONG, "control_radius _ maxpower minpower maxmoment minmoment maxneckmoment minneckmoment maxneckang"),
        (_LONG, "minneckang visible_angle visible_distance wind_dir wind_force wind_ang wind_rand _"),
        (_LONG, "catchable_area_l catchable_area_w catch_probability"),
        (_SHORT, "goalie_max_moves"),
        (_LONG, "ckick_margin offside_active_area_size"),
        (_SHORT, "wind_none wind_random say_coach_cnt_max say_coach_msg_size clang_win_size clang_define_win"),
        (_SHORT, "clang_meta_win clang_advice_win clang_info_win clang_mess_delay clang_mess_per_cycle half_time"),
        (_SHORT, "simulator_step send_step recv_step sense_body_step _ say_msg_size hear_max hear_inc hear_decay"),
        (_SHORT, "catch_ban_cycle slow_down_factor use_offside forbid_kick_off_offside"),
        (_LONG, "offside_kick_margin audio_cut_dist quantize_step quantize_step_l" + 7 * " _"),
        (_SHORT, "coach coach_w_referee old_coach_hear send_vi_step"),
        (_LONG, "slowness_on_top_for_left_team? slowness_on_top_for_right_team? keepaway_length? keepaway_width?"),
        (_LONG, "ball_stuck_area? max_tackle_power? max_back_tackle_power? tackle_dist? tackle_back_dist?"),
        (_LONG, "tackle_width?"),
        (_SHORT, "start_goal_l start_goal_r fullstate_l fullstate_r drop_ball_time synch_mode synch_offset"),
        (_SHORT, "synch_micro_sleep point_to_ban point_to_duration"),
    ),
    PLAYER_PARAMETERS: _create_layout(
        (_SHORT, "player_types subs_max pt_max"),
        (_LONG, "player_speed_max_delta_min player_speed_max_delta_max stamina_inc_max_delta_factor"),
        (_LONG, "player_decay_delta_min player_decay_delta_max inertia_moment_delta_factor"),
        (_LONG, "dash_power_rate_delta_min dash_power_rate_delta_max player_size_delta_factor"),
        (_LONG, "kickable_margin_delta_min kickable_margin_delta_max kick_rand_delta_factor"),
        (_LONG, "extra_stamina_delta_min extra_stamina_delta_max effort_max_delta_factor effort_min_delta_factor"),
        (_LONG, "random_seed new_dash_power_rate_delta_min new_dash_power_rate_delta_max"),
        (_LONG, "new_stamina_inc_max_delta_factor kick_power_rate_delta_min kick_power_rate_delta_max"),
        (_LONG, "foul_detect_probability_delta_factor catchable_area_l_stretch_min? catchable_area_l_stretch_max? _"),
        (_SHORT, "allow_mult_default_type" + 9 * " _"),
    ),
}


def decode_parameters(record_type: int, body: bytes) -> dict[str, ParameterValue]:
    layout = PARAMETER_LAYOUTS[record_type]
    return {
        name.removesuffix("?"): value / (LONG_SCALE if layout[name].itemsize == 4 and name != "random_seed" else 1)
        for name, value in zip(layout.names or (), np.frombuffer(body, layout).item(0), strict=True)
        if not name.startswith("_") and (value or not name.endswith("?"))
    }
