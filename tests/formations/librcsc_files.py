"""One formation in each of librcsc's formats. Positions are affine in the ball's, so interpolation is exact."""

import json

NUMBERS = range(1, 12)
BALLS = [(x, y) for x in (-54.5, 54.5) for y in (-36, 36)]


def compute_position(number, x, y):
    return x / 2 - number, y / 4 + number / 2


def list_coordinates(ball):
    return [*ball, *(value for number in NUMBERS for value in compute_position(number, *ball))]


def format_json(method, balls):
    roles = [{"number": number, "name": "Role", "type": "MF", "side": "C", "pair": 0} for number in NUMBERS]
    samples = [
        {"index": index, "ball": {"x": ball[0], "y": ball[1]}}
        | {str(number): dict(zip("xy", compute_position(number, *ball), strict=True)) for number in NUMBERS}
        for index, ball in enumerate(balls)
    ]
    return json.dumps({"version": "1", "method": method, "role": roles, "data": samples}, indent=1)


def format_csv(method, balls):
    rows = [["Method", method], ["RoleNumber", *NUMBERS], ["RoleName", *["Role"] * 11]]
    if method == "Static":
        rows.append(["Position", *list_coordinates(balls[0])[2:]])
    else:
        rows += [["RoleType", *["MF"] * 11], *([name, *[0] * 11] for name in ("SymmetryNumber", "Marker"))]
        rows += [["SetplayMarker", *[0] * 11], ["SampleData"], ["Size", len(balls)], ["idx", "ballX", "ballY"]]
        rows += [[index, *list_coordinates(ball)] for index, ball in enumerate(balls)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def format_version_1(method, balls):
    samples = [" ".join(map(str, list_coordinates(ball))) for ball in balls]
    return "\n".join([f"Formation {method} 1", "Role 0 " * 11, *samples, "End", ""])


def format_sample_blocks(version, role, method, balls):
    lines = [f"Formation {method} {version}", "Begin Roles", *(f"{number} {role}" for number in NUMBERS), "End Roles"]
    lines += ["// A comment.", f"Begin Samples 2 {len(balls)}"]
    for index, ball in enumerate(balls):
        lines += [f"----- {index} -----", "Ball {} {}".format(*ball)]
        lines += ["{} {} {}".format(number, *compute_position(number, *ball)) for number in NUMBERS]
    return "\n".join([*lines, "End Samples", "End", ""])


def format_files(method, balls):
    return {
        f"{method}-json": "# A comment.\n" + format_json(method, balls),
        f"{method}-csv": "# A comment.\n" + format_csv(method, balls),
        f"{method}-1": format_version_1(method, balls),
        f"{method}-2": format_sample_blocks(2, "Role 0", method, balls),
        f"{method}-3": format_sample_blocks(3, "MF Role 0 marker setplay_marker", method, balls),
    }


STATIC_TEXT = "Formation Static\n# A comment.\n" + "".join(
    "{} Role {} {} # A comment.\n".format(number, *compute_position(number, *BALLS[0])) for number in NUMBERS
)
FILES = format_files("DelaunayTriangulation", BALLS) | format_files("Static", BALLS) | {"Static-text": STATIC_TEXT}
