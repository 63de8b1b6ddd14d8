import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mocap_stream.errors import RecordingError
from mocap_stream.recordings.formats.bvh import read_motion
from mocap_stream.recordings.formats.cells import Wanted, read_cells
from mocap_stream.recordings.loading import load_recording
from tests.recordings.takes import saved

FIRST, SECOND = "1,2.5,3,4,5,6", ",,,7,8,-9"
MARKERS = [[[1, 2.5, 3], [4, 5, 6]], [[7, 8, -9]]]
FILES = {
    "plain": f"time,a_x,a_y,a_z,b_x,b_y,b_z\n0,{FIRST}\n0.01,{SECOND}\n",
    "numbered": f"Frame,Time (ms),X1,Y1,Z1,X2,Y2,Z2\n1,0,{FIRST}\n2,10,{SECOND}\n",
    "no headings": f"0.0,{FIRST}\n0.01,{SECOND}\n",
    "units row": f"t,x,y,z,x,y,z\ns,m,m,m,m,m,m\n0,{FIRST}\n0.01,{SECOND}\n",
    "by axis": "ax,bx,ay,by,az,bz,note,time\n1,4,2.5,5,3,6,go,0\nNaN,7,NaN,8,NaN,-9,stop,0.01\n",
    "long": "time,marker,x,y,z\n0,a,1,2.5,3\n0.01,b,7,8,-9\n0,b,4,5,6\n",
    "trc": (
        "PathFileType,4,(X/Y/Z),a.trc\nDataRate,CameraRate,NumFrames,NumMarkers,Units\n"
        "100,100,2,2,m\nFrame#,Time,V_Mid_Hip,,,a\n,,X1,Y1,Z1,X2,Y2,Z2\n\n"
        f"1,0,9,9,9,{FIRST}\n2,0.01,9,9,9,{SECOND}\n"
    ),
    "vicon": (
        "Devices\n1000\n,,Plate\nFrame,Sub Frame,Fx\n,,N\n1,0,5\n\nTrajectories\n100\n"
        ",,S:a,,,S:b,,,S:LKneeAngles,,\n"
        "Frame,Sub Frame,X,Y,Z,X,Y,Z,X,Y,Z\n,,m,m,m,m,m,m,deg,deg,deg\n"
        f"1,0,{FIRST},9,9,9\n2,0,{SECOND},9,9,9\n\nModel Outputs\n100\n"
    ),
    "motive": (
        "Format Version,1.23,Export Frame Rate,100,Length Units,Meters\n\n"
        f",Type{',Bone Marker' * 3}{',Marker' * 6}\n,Name,a,a,a,a,a,a,b,b,b\n,{',Position' * 9}\n"
        f"Frame,Time (Seconds){',X,Y,Z' * 3}\n0,0,9,9,9,{FIRST}\n1,0.01,9,9,9,{SECOND}\n"
    ),
    "qualisys": (
        "NO_OF_FRAMES,2\nFREQUENCY,100\nMARKER_NAMES,a,b,c\n"
        f"TRAJECTORY_TYPES,Measured,Mixed,Virtual\n{FIRST},9,9,9\n0,0,0,7,8,-9,9,9,9\n"
    ),
    "qualisys, unidentified": (
        "NO_OF_FRAMES,2\nNO_OF_MARKERS,2\nFREQUENCY,100\nMARKER_NAMES,a,\n"
        f"Frame,Time,a X,a Y,a Z,X,Y,Z\n1,0,{FIRST}\n2,0.01,{SECOND}\n"
    ),
    "qualisys, types and timecode": (
        "NO_OF_FRAMES,2\nNO_OF_MARKERS,3\nFREQUENCY,100\nMARKER_NAMES,,,\n"
        "1,0,0:01:02:03,1,2.5,3,Measured,4,5,6,Gap-filled,,,,\n"
        "2,0.01,0:01:02:04,,,,,7,8,-9,Measured,,,,\n"
    ),
    "trc in milliseconds": (
        f"PathFileType,4\nDataRate,Units\n100,m\nFrame#,Time,a,,,b\n1,0,{FIRST}\n2,10,{SECOND}\n"
    ),
    "no headings, gap at first": f"0.0,{FIRST},NaN,NaN,NaN\n0.01,{SECOND},NaN,NaN,NaN\n",
}
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "blank rows": lambda text: text.replace("\n", "\n \n").encode(),
    "spaces": lambda text: text.replace(",", " , ").rstrip().encode(),
    "quoted": lambda text: ('"' + text.replace(",", '","').replace("\n", '"\n"') + '"').encode(),
}


@pytest.fixture
def load(tmp_path):
    def from_text(text, **space):
        path = saved(tmp_path / "take.csv", text)
        return load_recording(path, up="z", units="m", floor=0, **space)

    return from_text


@pytest.mark.parametrize("saving", SAVED_AS)
@pytest.mark.parametrize("kind", FILES)
def test_same_take_however_it_is_saved(tmp_path, kind, saving):
    path = tmp_path / "take.csv"
    path.write_bytes(SAVED_AS[saving](FILES[kind]))
    recording = load_recording(path, up="z", units="m", floor=0)
    assert [frame.markers.tolist() for frame in recording] == MARKERS
    assert [(frame.number, frame.time) for frame in recording] == [(0, 0), (1, 0.01)]
    assert recording.rate == 100


@given(st.lists(st.lists(st.none() | st.floats(), min_size=1, max_size=6), min_size=1), st.data())
def test_cells_read_as_float_reads_them(rows, data):
    form = data.draw(st.sampled_from(["{!r}", "{:+.3f}", "{:.4E}", "{:08.1f}"]))
    cells = [["" if value is None else form.format(value) for value in row] for row in rows]
    cells = [[re.sub("0+(?=inf|nan)", "", cell) for cell in row] for row in cells]  # or no number
    text = "".join(",".join(row) + "\n" for row in cells).encode()
    (block,) = read_cells(text, ord(","), 1, Wanted.of(range(6), 6), keep_empty=False)
    expected = [
        [float(cell or "nan") for cell in (row + [""] * 6)[:6]] for row in cells if any(row)
    ]
    np.testing.assert_array_equal(block.values, np.reshape(expected, (-1, 6)))


def test_rounded_times_give_way_to_the_rate(load):
    rows = "".join(f"{number / 120:.3f},1,2,3,4,5,6\n" for number in range(500))
    recording = load(f"time,x,y,z,x,y,z\n{rows}")
    assert (recording.rate, list(recording)[1].time) == (120, 1 / 120)


def test_frames_left_out_keep_later_ones_on_time(load):
    recording = load(FILES["motive"].replace("\n1,0.01,", "\n5,0.05,"))
    assert [frame.time for frame in recording] == [0, 0.05]


def test_row_that_was_cut_short_is_left_out(load):
    text = FILES["trc"].replace("100,100,2,", "100,100,500,")
    assert (len(load(text)), len(load(text + "3,0.02,9,9,9,1,2,3"))) == (2, 2)


def test_without_times_the_rate_must_be_given(load):
    text = f"x,y,z,x,y,z\n{FIRST}\n,,,,,\n{SECOND}\n"
    with pytest.raises(RecordingError, match="--rate"):
        load(text)
    frames = list(load(text, rate=50))
    assert [(frame.time, len(frame.markers)) for frame in frames] == [(0, 2), (0.02, 0), (0.04, 1)]


def test_marker_on_the_angle_of_a_bone_is_kept(load):
    names = ("RScapulaInferiorAngle", "RAbsAnkleAngle")
    headings = ",".join(f"{name}_{axis}" for name in names for axis in "xyz")
    assert load(f"time,{headings}\n0,{FIRST}\n0.01,{FIRST}\n").names == names[:1]


@pytest.mark.parametrize(
    ("kind", "old", "new", "cause"),
    [
        ("vicon", f"1,0,{FIRST}", f"#REF!,0,{FIRST}", "line 13 has '#REF!'"),
        ("trc", "\n1,0,", "\n#REF!,0,", "line 7 has '#REF!'"),
        ("qualisys, unidentified", ",X,Y,Z", ",X,Y", "not X, Y and Z"),
        ("qualisys, unidentified", "a Y,a Z", "a Z,a Y", "not X, Y and Z"),
    ],
)
def test_damaged_export_is_refused(load, kind, old, new, cause):
    with pytest.raises(RecordingError, match=cause):
        load(FILES[kind].replace(old, new))


def test_exact_copies_are_dropped(load):
    recording = load("t,*0x,*0y,*0z,ax,ay,az\n0,1,2,3,1,2,3\n0.01,1,2,4,1,2,4\n")
    assert (recording.names, recording.markers) == (("a",), 1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0.02,1,2,#REF!,4,5,6", "line 4 has '#REF!'"),
        ("0.02,1,2,3,5,4,5,6,5", "line 4 has more than"),
        ('0.02,"1,234.5",2,3,4,5,6', "line 4 .* thousands"),
        ("0.005,1,2,3,4,5,6", "line 4 .* not later"),
    ],
)
def test_bad_row_is_named(load, row, cause):
    with pytest.raises(RecordingError, match=f"take.csv: {cause}"):
        load(f"{FILES['plain']}{row}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("start,end,label\n1,2,sit\n", "no markers"),
        ("time,x,y,z\n", "no frames"),
        ("time,x,y,z\n0,0,0,0\n", "no markers in any frame"),
        ("time,x,y,z\n0,1,1,1\n10,1,1,1\n", "milliseconds"),
        ("1," * 2**22 + "1", "limit"),
        ("time,x,y,z\n" + "".join(f"0,{x},1,1\n" for x in range(10_001)), "limit"),
    ],
    ids=range(7),
)
def test_what_is_no_take_is_refused(load, text, cause):
    with pytest.raises(RecordingError, match=cause):
        load(text)


def test_memory_follows_the_markers_seen(load):
    columns, frames = 1000, 3000
    head = (
        f"Format Version,1.23,Export Frame Rate,100\n,Type{',Marker' * 3 * columns}\n"
        f",Name{',Unlabeled' * 3 * columns}\nFrame,Time{',X,Y,Z' * columns}\n"
    )
    rows = (f"{n},{n / 100}{',,,' * (n // 3)},1,2,3\n" for n in range(frames))
    text = head + "".join(rows)
    tracemalloc.start()
    recording = load(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(recording), len(recording.names), recording.markers) == (frames, columns, 1)
    assert peak < frames * columns * 3 * 4 * 0.75


BVH = """HIERARCHY
ROOT Hips
{
  OFFSET 5 5 5
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Upper Arm {
    OFFSET 1 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 2 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .008333
0 0 0 0 0 0 0 0 0
 1  2\t3 90 90 0 90 0 0 
"""  # noqa: W291


def test_bvh_joints_follow_their_parents(tmp_path):
    motion = read_motion(saved(tmp_path / "a.bvh", BVH))
    assert motion.names == ("Hips", "Upper Arm", "Upper Arm_end")
    assert (motion.parents.tolist(), motion.rate) == ([-1, 0, 1], 120)
    expected = [[[0, 0, 0], [1, 0, 0], [1, 2, 0]], [[1, 2, 3], [1, 3, 3], [1, 1, 3]]]
    np.testing.assert_allclose(motion.positions, expected, atol=1e-6)


def test_bvh_root_at_the_origin_is_not_hidden(load):
    assert [len(frame.markers) for frame in load(BVH)] == [3, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BVH.replace("OFFSET 1 0 0", "OFFSET 1 0"), "line 8"),
        (BVH.replace("0 0 0 0 0 0 0 0 0", "0 0 0"), "line 18 has fewer"),
        (BVH.replace(".008333", "0"), "Frame Time"),
        ("HIERARCHY\n" + "JOINT a {\n" * 5000, "limit"),
    ],
    ids=range(4),
)
def test_damaged_bvh_is_refused(load, text, cause):
    with pytest.raises(RecordingError, match=cause):
        load(text)
