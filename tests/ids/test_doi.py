import pytest

from ibex.ids import doi


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [
        ("10.1000/j.1.g001/originalimage", "10.1000/j.1.g001"),
        ("10.1000/j.1.t2/powerpoint", "10.1000/j.1.t2"),
        ("10.1000/d.78/citation/ris", "10.1000/d.78"),
        ("10.2210/pdb6t1z/pdb", "10.2210/pdb6t1z/pdb"),
        ("10.18146/view.123", "10.18146/view.123"),
        ("10.17570/tables.1", "10.17570/tables.1"),
        ("10.1000/ergo/12/smallworld.5", "10.1000/ergo/12/smallworld.5"),
        ("10.1000/review/12", "10.1000/review/12"),
        ("10.12345/share.v10i1.26", "10.12345/share.v10i1.26"),
        ("10.12345/meta.2020.4/pdf", "10.12345/meta.2020.4"),
    ],
)
def test_a_view_of_the_work_is_no_part_of_its_doi(candidate, expected):
    assert doi.normalize(candidate) == expected
