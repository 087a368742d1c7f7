import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest
from helpers import EXAMPLE, ROOT, python, script

import scube
from scube.runtime import sessions
from scube.testing import sample_picture
from scube_export.onnx_files import save_model


def summary(result):
    return result.seed, result.strength, result.score_after, result.image.tobytes()


def test_importing_loads_nothing_heavy():
    assert (
        script("import sys, scube; print({'numpy', 'PIL', 'onnxruntime'} & set(sys.modules))")
        == "set()"
    )
    assert (ROOT / "sdk" / "scube" / "py.typed").exists()
    assert all(getattr(scube, name) for name in scube.__all__)


def test_the_main_job_is_offline_read_only_and_lean():
    printed = script(f"""
        import os, sys
        sys.dont_write_bytecode = True
        def audit(event, arguments):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            assert not writes and event not in ("socket.connect", "os.mkdir"), (event, arguments)
        sys.addaudithook(audit)
        import scube
        scube.enhance({str(EXAMPLE)!r}, protect="subject")
        heavy = {{"torch", "cv2", "onnx", "sklearn"}} & set(sys.modules)
        print(os.environ["ORT_DISABLE_TELEMETRY"], heavy)
    """)
    assert printed == "1 set()"


def test_threads_share_a_pipeline(pipeline):
    pictures = [sample_picture(200 + 40 * number, 500, number) for number in range(8)]

    def job(picture):
        return summary(pipeline.enhance(picture, min_gain=-1))

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(job, pictures)) == list(map(job, pictures))


def test_pipelines_and_results_survive_pickling(pipeline):
    result = pipeline.enhance(EXAMPLE)
    assert summary(pickle.loads(pickle.dumps(pipeline)).enhance(EXAMPLE)) == summary(result)
    assert summary(pickle.loads(pickle.dumps(result))) == summary(result)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_works_and_exits():
    printed = script(f"""
        import os, sys, scube
        pipeline = scube.Pipeline(threads=2)
        expected = pipeline.enhance({str(EXAMPLE)!r}).score_after
        if os.fork() == 0:
            sys.exit(pipeline.enhance({str(EXAMPLE)!r}).score_after != expected)
        print(os.wait()[1])
    """)
    assert printed == "0"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_follow_the_allowed_cpus_and_stop_spinning():
    printed = script("""
        import os, scube, scube_plugins
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        options = scube_plugins.trunk().model.session.get_session_options()
        stops = options.get_session_config_entry("session.force_spinning_stop")
        print(options.intra_op_num_threads, stops)
    """)
    assert printed == "1 1"


def test_no_plan_is_kept_for_each_picture_size(pipeline):
    assert (
        not pipeline.fidelity_model.instance.model.session.get_session_options().enable_mem_pattern
    )


def test_doctor_prints_the_repair_for_clashing_runtimes(tmp_path):
    for name in ("onnxruntime", "onnxruntime-gpu"):
        (info := tmp_path / f"{name.replace('-', '_')}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    done = python("-m", "scube", "doctor", path=tmp_path)
    assert done.returncode == 1
    assert (
        "pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu" in done.stdout
    )


def test_wrong_model_files_are_named(tmp_path):
    (junk := tmp_path / "junk.onnx").write_text("junk")
    save_model(
        onnx.load(sessions.GRAPHS / "blend.onnx"), newer := tmp_path / "newer.onnx", {"format": 2}
    )
    cases = {
        junk: "not a usable ONNX",
        newer: "upgrade scube",
        sessions.GRAPHS / "blend.onnx": "a pixels model",
    }
    for path, message in cases.items():
        with pytest.raises(scube.ModelError, match=message):
            scube.Pipeline(scorer=path).score(EXAMPLE)
