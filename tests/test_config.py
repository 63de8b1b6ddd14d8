import pytest

from mocap_stream.config import MAX_CONFIG_BYTES, Config, load_config
from mocap_stream.errors import ConfigError
from mocap_stream.osc.ports import Port

MAPPING = '[[osc]]\nto = "9100"\n[[osc.map]]\naddress = "/a"\n'


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "show.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "show.toml")

    return from_text


def test_an_empty_file_gives_the_defaults(load):
    assert load("") == Config()
    assert Config().control_port == Port("127.0.0.1", 9001)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("\ufeffhold = 0.2\r\nrelease = 1\r\n", "hold = 0.2\nrelease = 1.0"),
        ('Match-Rate = "10"', "match_rate = 10"),
        ('[poses.a]\nSide = " Either"', '[poses.a]\nside = "either"'),
        ("osc = 9100", '[[osc]]\nto = "9100"'),
        ('[osc]\nto = 9100\nsend = "cues"', '[[osc]]\nto = "9100"\nsend = ["cues"]'),
        ("scene = 1\n[scenes]\n1 = 2", 'scene = "1"\n[scenes]\n"1" = ["2"]'),
        ("[stage.area]\nX = [0, 1]", "[stage]\narea = { x = [0.0, 1.0] }"),
    ],
)
def test_a_file_as_people_type_it_equals_the_clean_one(load, typed, clean):
    assert load(typed) == load(clean) != Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hodl = 1", "unknown key 'hodl': did you mean 'hold'?"),
        ("[poses.a]\ncooldwon = 1", "unknown key 'cooldwon' in poses.a: did you mean 'cooldown'?"),
        ("[stage]\nhomes = [{ z = [0, 1] }]", "'z' in stage.homes[1]: use one of x, y"),
        (MAPPING + "agrs = 1", "in osc[1].map[1]: did you mean 'args'?"),
        ("[[osc]]\nto = 1\nhold = 1", "move it to the top"),
        ("hold = 1\nHold = 2", "given twice"),
        ("hold = 1\nhold = 2", "give each key and [table] once"),
        ("hold = -1", "hold: expected a number >= 0"),
        ("hold = 0,2", "write decimals with a point"),
        ("hold = 100ms", "leave units off"),
        ("mute = True", "small letters"),
        ("scene = “one”", "straight quotes"),
        ("hold =\xa01", "no-break space"),
        ("```toml\nhold = 1", "delete that line"),
        ("[poses.plié]", "put that name in quotes"),
        (r'model = "C:\Users\a.model"', "'single quotes'"),
        (r'model = "C:\takes\new.model"', "'single quotes'"),
        ('scene = "one"\n[scenes]\ntwo = []', "no scene 'one'; [scenes] has 'two'"),
        ('[poses."Plié"]\n[poses.plie]', "name one pose"),
        ("[poses.Bow]\n[poses.bow]", "name one pose"),
        ('osc = ["localhost:9100", 9100]', "each cue twice"),
        ("osc = 9001", "both the control port and an output"),
        ('osc = "udp://a:1"', "write HOST:PORT"),
        ('[[osc]]\nsend = "cues"', "add the key `to`"),
        ('[[osc]]\nto = 1\nsend = "cue"', "did you mean 'cues'?"),
        ('[[osc]]\nto = 1\nmap = { address = "/go 1" }', "values go in args"),
        (MAPPING + "args = [true]", "expected a number or text"),
        (MAPPING + 'args = ["{match}"]', "{match} means nothing"),
        (MAPPING + 'reasons = ["any"]', 'add on = "exit"'),
        (MAPPING + "range = [0, 127]", 'add on = "match"'),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "at most 1 MiB", id="large"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cause(load, text, message):
    with pytest.raises(ConfigError) as refusal:
        load(text)
    (line,) = str(refusal.value).splitlines()
    assert "show.toml: " in line
    assert message in line


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(load, encoding):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load('[poses."plié"]', encoding)


def test_paths_count_from_the_file(load, tmp_path):
    assert load('model = "models/a.model"').model == str(tmp_path / "models" / "a.model")


def test_arguments_keep_the_type_they_were_written_in(load):
    (mapping,) = load(MAPPING + 'args = [1, 1.0, "1"]').mappings
    assert list(map(type, mapping.args)) == [int, float, str]


@pytest.mark.parametrize(("table", "mapped"), [("Plié", "plie"), ("plie", "PLIÉ")])
def test_a_mapped_match_is_worked_out_and_the_pose_keeps_its_settings(load, table, mapped):
    config = load(f'{MAPPING}on = "match"\npose = "{mapped}"\n[poses."{table}"]\nhold = 2')
    assert [(own.hold, own.match) for own in config.poses.values()] == [(2, True)]
