"""What is understood of a file."""

from pathlib import Path

import pytest

import shadecast

HUT = Path(__file__).parents[1] / "models/hut.ifc"


def test_a_model_tells_its_place_and_its_unit_and_prints_as_the_command_line_does():
    info = shadecast.info(HUT)
    assert (info.format, info.units, info.resolution) == ("IFC4", "millimetres, with z up", None)
    assert info.bounds == pytest.approx((11.4, 47.249991, 11.400106, 47.250054), abs=1e-6)
    assert "Lies at     47.2500° N, 11.4001° E, 8 m by 7 m" in str(info)


def test_a_table_with_unusual_columns_names_the_keyword_that_mends_it(tmp_path):
    (tmp_path / "huts.csv").write_text("a,b\n11,47\n,\nleft,3\n")
    with pytest.raises(ValueError, match=r"\(columns=\)"):
        shadecast.info(tmp_path / "huts.csv")
    info = shadecast.info(tmp_path / "huts.csv", columns=("a", "b"))
    assert info.bounds == (11, 47, 11, 47)
    assert info.warnings[0] == "1 row has no position, and is left out"
