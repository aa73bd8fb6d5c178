import pytest

from equikern.ir.source import InputError
from equikern.ir.text import parse_module


def check(body):
    return parse_module(f'equikern-ir 1 "k"\nkernel k at 1\nblock entry\n{body} at 2\nexit () at 3', "text")


def test_an_operand_may_have_any_type_of_the_right_width():
    assert check("y:i32 = fadd type=f32 (x:i32, 0:f32)").kernels


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y:i32 = add type=i32 (x:i32)", "do not meet"),
        ("y:i32 = add type=i32 (x:i32, 1:i64)", "do not meet"),
        ("y:i32 = load type=i32 space=shared (a:i64, 0:i64)", "do not meet"),
        ("y:i32 = load type=i32 (a:i64, 0:i64)", "do not meet"),
        ("y:i64 = extend type=i64 source=i32 (y:i32)", "two widths"),
        ("y:i8 = copy type=i8 (256:i8)", "does not fit"),
        ("y:i8 = copy type=i8 (1:i8) if p:i8", "not one bit"),
        ("y:i16 = extract type=i16 source=i32 data=17 (x:i32)", "outside"),
        ("y:i32 = concat type=i32 source=i8 (x:i8, x:i8)", "add up"),
        ('y:i32 = special type=i32 data="weather" ()', "no special"),
        ('y:i32 = address type=i32 space=shared data="s" ()', "no variable"),
        ('atomic type=i32 space=global data="cas" (a:i64, 0:i64, 1:i32)', "two values"),
        ("store type=i32 space=global align=3 (a:i64, 0:i64, 1:i32)", "power of two"),
        ("note ()", "must be a str"),
        ("exit ()", "must end in"),
        ("exit () at 2\nblock entry\nfence ()", "share a label"),
        ("exit () at 2\nblock a to b\njump () at 2\nblock c\nfence ()", "does not exist"),
    ],
)
def test_a_broken_rule_is_named(body, message):
    with pytest.raises(InputError, match=message):
        check(body)
