import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT

import scube
from scube.runtime import cpus, devices, sessions
from scube.runtime.doctor import findings
from scube_export.onnx_files import parse_graph

DOUBLE = parse_graph("double (float[N] x) => (float[N] y) { y = Add(x, x) }").SerializeToString()
STORED = ROOT / "tests" / "fixtures" / "v1"
ONES = np.ones(4, np.float32)


class PretendGpu:
    """Runs on the CPU, and passes each answer through `spoil` with the model that gave it."""

    def __init__(self):
        self.spoil = lambda content, outputs: outputs
        self.runs = 0

    def session(self, content, real):
        gpu = self

        class Session:
            def run(self, names, inputs):
                gpu.runs += 1
                return gpu.spoil(content, real.run(names, inputs))

        return Session()


def without_cudnn(content, outputs):
    if b"Conv" in content:
        raise RuntimeError("cuDNN is unavailable")
    return outputs


def mirrored_pictures(content, outputs):
    return [each[:, ::-1] if each.dtype == np.uint8 else each for each in outputs]


@pytest.fixture
def gpu(monkeypatch):
    pretend, real_open = PretendGpu(), sessions.open_session

    def open_session(content, device, threads):
        real = real_open(content, "cpu", threads)
        return real if device == "cpu" else pretend.session(content, real)

    def forget():
        devices.device_fault.cache_clear()
        sessions._shared_model.cache_clear()

    listed = ["CUDAExecutionProvider", "DmlExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(devices.onnxruntime(), "get_available_providers", lambda: listed)
    monkeypatch.setattr(sessions, "open_session", open_session)
    forget()
    yield pretend
    forget()


def test_a_sound_device_is_chosen_and_a_worker_chooses_again(gpu):
    pipeline = scube.Pipeline(seeds="vivid")
    assert pipeline.device == "cuda"
    before = gpu.runs
    expected = pipeline.score(EXAMPLE)
    assert gpu.runs > before

    sent = pickle.dumps(pipeline.with_threads(1))
    devices.device_fault.cache_clear()
    gpu.spoil = without_cudnn
    worker = pickle.loads(sent)
    assert (worker.device, worker.score(EXAMPLE)) == ("cpu", pytest.approx(expected, abs=1e-4))


@pytest.mark.parametrize(
    ("spoil", "reason"), [(without_cudnn, "cuDNN"), (mirrored_pictures, "differ from the CPU's")]
)
def test_a_faulty_device_is_passed_over_refused_and_reported(gpu, spoil, reason):
    gpu.spoil = spoil
    assert scube.Pipeline().device == "cpu"
    with pytest.raises(scube.DeviceError, match=f"CUDA is unavailable: .*{reason}"):
        scube.Pipeline(device="cuda")
    (finding,) = [each for each in findings() if each.name == "device"]
    assert reason in finding.detail
    assert not finding.ok


def test_auto_runs_a_model_that_the_device_gets_wrong_on_the_cpu(gpu):
    gpu.spoil = lambda content, outputs: [ONES] if content == DOUBLE else outputs
    with devices.Runtime("auto").active():
        assert devices.active_runtime().device == "cuda"
        assert (scube.load_model(DOUBLE).run(x=ONES)[0] == 2).all()
    with devices.Runtime("cuda").active(), pytest.raises(scube.DeviceError, match="`auto` would"):
        scube.load_model(DOUBLE).run(x=ONES)


def test_what_c4ba33f_stored_works_beside_a_gpu(gpu):
    def as_cuda_does(content, outputs):
        if content in old and b"antialias" in content:
            raise RuntimeError("Resize: channels-last is not supported")
        return outputs

    def answers(device):
        models = {kind: STORED / f"{kind}.onnx" for kind in ("scorer", "selector")}
        pipeline = scube.Pipeline(**models, seeds=STORED / "pack", device=device)
        painted = pipeline.stylize(EXAMPLE, "painted").tobytes()
        return pipeline.device, pipeline.score(EXAMPLE), pipeline.rank(EXAMPLE), painted

    old = {path.read_bytes() for path in STORED.rglob("*.onnx")}
    gpu.spoil = as_cuda_does
    assert answers("auto") == ("cuda", *answers("cpu")[1:])
    with pytest.raises(scube.DeviceError, match="channels-last"):
        answers("cuda")


def test_bad_input_is_not_blamed_on_the_device(gpu):
    with devices.Runtime("cuda").active():
        with pytest.raises(scube.ModelError, match="failed to run"):
            scube.load_model(DOUBLE).run(x=ONES.astype(int))
        assert (scube.load_model(DOUBLE).run(x=ONES)[0] == 2).all()


def test_any_provider_is_a_device(gpu):
    for name in ("DirectML", "dml", "DmlExecutionProvider"):
        assert scube.Pipeline(device=name).device == "directml"
    with pytest.raises(scube.DeviceError, match="COREML is unavailable: this onnxruntime build"):
        scube.Pipeline(device="coreml")
    with pytest.raises(scube.UnknownNameError, match="nearest: cuda"):
        scube.Pipeline(device="cude")


def test_the_real_cuda_agrees_with_the_cpu_or_is_refused(pipeline):
    if pipeline.device == "cpu":
        with pytest.raises(scube.DeviceError, match="CUDA is unavailable"):
            scube.Pipeline(device="cuda")
    else:
        expected = scube.Pipeline(device="cpu").score(EXAMPLE)
        assert scube.Pipeline(device="cuda").score(EXAMPLE) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/pod/app", {"pod/cpu.max": "20000 100000", "pod/app/cpu.max": "400000 100000"}, 1),
        ("3:cpuset:/a\n2:cpu,cpuacct:/docker/1f", {"cpu,cpuacct/cpu.cfs_quota_us": "300000"}, 3),
        ("2:cpuacct,cpu:/job", {"cpu/job/cpu.cfs_quota_us": "100000"}, 1),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1"}, None),
    ],
)
def test_a_containers_quota_is_read(tmp_path, groups, files, cores):
    contents = {"proc/self/cgroup": groups}
    for name, text in files.items():
        path = Path("sys/fs/cgroup", name)
        contents |= {path: text, path.with_name("cpu.cfs_period_us"): "100000"}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(cpus.cpu_quotas(tmp_path), default=None) == cores


def test_threads_follow_the_quota(monkeypatch):
    monkeypatch.setattr(cpus, "cpu_quotas", lambda: [1])
    assert scube.OnnxModel(DOUBLE).session.get_session_options().intra_op_num_threads == 1
