"""Reading YAML and flags, and writing YAML, against Helm itself and against PyYAML."""

import json
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nodemill import InputError, load_values
from nodemill.common.text import as_text
from nodemill.common.trees import format_key, parse_key
from nodemill.objects.writer import to_yaml
from tests.support.engines import parse_objects, write_layers
from tests.support.generator import AWKWARD_TEXT


def our_values(*files, **flags):
    try:
        return load_values(*files, **flags).data
    except InputError:
        return None


def same(one, other):
    return json.dumps(one, sort_keys=True, indent=1) == json.dumps(other, sort_keys=True, indent=1)


def number_like(count):
    generator = random.Random(0)
    pieces = [*"0011789+-._eExXoObB:f", "0x", "0b", "e+", "00", "123456789"]
    texts = {"".join(generator.choices(pieces, k=generator.randint(1, 6))) for _ in range(count)}
    return sorted(text for text in texts if text != "-" and not text.endswith(":"))


def test_plain_scalars(helm_values, tmp_path):
    words = ["y", "Y", "yEs", "Off", "~", "nULL", "<<", "=", "2001-01-01T00:00:00Z", "18446744073709551616", "1e400"]
    arguments = write_layers(tmp_path, ["all:\n" + "".join(f"- {text}\n" for text in words + number_like(4000))])
    assert same(our_values(arguments[1]), helm_values(*arguments))


def test_numbers_as_keys(helm_values, tmp_path):
    keys = [
        "1.10",
        "1e3",
        "0x10",
        "3.14159265358979",
        "on",
        "1e21",
        "100000.0",
        "1000000.0",
        "0.0001",
        "0.00001",
        ".inf",
    ]
    arguments = write_layers(tmp_path, ["all:\n" + "".join(f"- {key}: 1\n" for key in keys)])
    assert same(our_values(arguments[1]), helm_values(*arguments))


@pytest.mark.parametrize(
    ("number", "text"), [(1.5, "1.5"), (1e-6, "0.000001"), (1e-7, "1e-7"), (1.5e21, "1.5e+21"), (10**7, "10000000")]
)
def test_numbers_are_spelled_as_go_does(number, text):
    assert as_text(number) == text


@pytest.mark.parametrize(
    "text",
    [
        'a: [!!str 1, !!int "3", !!float "3", !!binary aGk=, !foo 12, !!null "", !!bool "yes", ! 12, !!set {a}]',
        "a: {x: 1, <<: {x: 2, z: 3}}",
        'a: {<<: [{x: 2}, {x: 3, z: 1}], "<<": 2}',
        "a: &x 1\nb: &x 2\nc: *x\n*x : d",
        "a: {b: 1}\na: {c: 2}",
        *["a: .inf", "~: 1", "[1]: 2", "- a", "hello", "null", "a: !!int x", "a: &x {b: *x}", "a: {<<: 1}", "a: \x01"],
        "a: {{ .Values.b }}",
        *[r'é: "a\/b"', r'é: "a\\/b"', r"é: 'a\/b'"],
    ],
)
def test_documents(helm_values, tmp_path, text):
    arguments = write_layers(tmp_path, [text + "\n"])
    assert same(our_values(arguments[1]), helm_values(*arguments))


def test_layering(helm_values, tmp_path):
    first = "shared: &s {x: 1}\nalias: *s\nmap: {a: 1, b: {c: 2}}\nlist: [1, 2]\ngone: 1\nkind: {a: 1}\n"
    arguments = write_layers(tmp_path, [first, "map: {b: {d: 3}}\nlist: [3]\ngone:\nkind: [1]\n"])
    flags = ["--set-string", "order=string", "--set", "order=set,alias.x=2", "--set-json", "order=1"]
    ours = our_values(*arguments[1::2], set=[flags[3]], set_string=[flags[1]], set_json=[flags[5]])
    assert same(ours, helm_values(*arguments, *flags))
    assert (ours["order"], ours["shared"]) == ("string", {"x": 1})


@pytest.mark.parametrize(
    ("flag", "texts"),
    [
        ("set", ["a=1,b=007,c=-5,d=+5,e=1.5,f=TRUE,g=Null,h=0,i=,j=9223372036854775808,k=-0,l=a=b,m="]),
        ("set", [r"a\.b=c\,d,e={1,x\,y,},f={},g=\{a}", "list[3]=x,list[0].a.b=1,grid[1][2]=y", "map.b.c=1,", ""]),
        ("set", ["bare.a=1", "text.a=1", "map[0]=1", "list.a=1", "list[0][0]=1", "a", "a,b=1", "a={1", "a[x]=1"]),
        ("set", ["a[-1]=1", "a[65537]=1", "a[0]b=1", ".".join("a" * 31) + "=1", ".".join("a" * 32) + "=1"]),
        ("set", ["a[1].b=,", "a[1]=", "a[0].b=1,a[0].c=", "a[0].b[1]="]),
        ("set_string", ["a=1,b=true,c={1,null}"]),
        ("set_json", ['a={"b":[1,2.0,null]},c= "x" ,d=,e=1e3', "list[0]=[1]", "a=text", "a=NaN", "a=1e999"]),
        ("set_literal", [r"a.b=c,d={e}\f", "list[1]=1", "a", "a[1].b="]),
    ],
)
def test_flags(helm_values, tmp_path, flag, texts):
    arguments = write_layers(tmp_path, ["bare:\ntext: a\nmap: {a: 1}\nlist: [1]\n"])
    for text in texts:
        assert same(
            our_values(arguments[1], **{flag: text}), helm_values(*arguments, f"--{flag.replace('_', '-')}", text)
        ), text


def test_set_file(helm_values, tmp_path):
    (tmp_path / "ca.pem").write_bytes(b"one\r\n2\n")
    text = f"a.b={tmp_path}/ca.pem"
    assert our_values(set_file=text) == helm_values("--set-file", text) == {"a": {"b": "one\r\n2\n"}}


@pytest.mark.parametrize("text", ["=1", "a..b=1", "a.", "a[0]", "a[1].b="])
def test_flags_that_helm_drops_in_silence_are_errors(text):
    with pytest.raises(InputError, match=r"expected key=value|put a comma after the ="):
        load_values(set=text)


TEXTS = st.text() | st.text("ab -:#\n\t'\"|>,0e.") | st.sampled_from(AWKWARD_TEXT) | st.just("k" * 2000)
TREES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers(-(2**53), 2**53),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=12,
)


@given(st.dictionaries(TEXTS, TREES, min_size=1, max_size=4))
def test_what_we_write_reads_back(data):
    text = to_yaml(data)
    assert same(yaml.safe_load(text), data)
    assert same(parse_objects(text), [data])


def test_helm_reads_back_what_we_write(helm_values, tmp_path):
    generator = random.Random(0)
    texts = AWKWARD_TEXT + number_like(1000) + ["".join(generator.choices(AWKWARD_TEXT, k=3)) for _ in range(1000)]
    data = {"values": texts, "keys": [{text: [[text]]} for text in texts]}
    assert same(helm_values(*write_layers(tmp_path, [to_yaml(data)])), data)


@given(st.lists(st.text(min_size=1) | st.integers(0, 9), max_size=4))
def test_keys_read_back(path):
    assert parse_key(format_key(("a", *path))) == ("a", *path)
