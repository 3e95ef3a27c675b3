import pytest

pytest.importorskip("pettingzoo", reason="the rl extra is not installed")
