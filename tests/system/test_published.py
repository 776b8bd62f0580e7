"""The shipped bounds pass the machines whose figures are published, and fail their broken twins.

docs/scenarios.md lists the sources. A rate becomes the time of umgate's default size at that rate.
"""

import pytest
from harness import Sandbox

BUFFER = 67_111_308
GIB = 2**30 / 1e9

Times = dict[str, float]


def one(rate: float) -> float:
    """The milliseconds for one buffer at this many GB/s."""
    return BUFFER / rate / 1e6


def three(rate: float) -> float:
    return 3 * one(rate)


def link(inwards: float, outwards: float) -> Times:
    return {"pinned-in": one(inwards), "pinned-out": one(outwards), "upload": three(inwards)}


def thesis(rates: tuple[float, ...]) -> Times:
    """Comm|Scope's rates: pinned, pageable, prefetch and demand inwards, and then outwards."""
    return link(rates[0], rates[4]) | {
        "pageable-in": one(rates[1]),
        "prefetch-in": one(rates[2]),
        "cold": three(rates[3]),
        "pageable-out": one(rates[5]),
        "prefetch-out": one(rates[6]),
        "read-prefetched": one(rates[6]),
        "read-faulting": one(rates[7]),
    }


# The lesson gives no copies, so a cloud T4's stand beside its times.
T4 = link(9.7, 11.1) | {"dram-floor": three(320)}

# The GPU's name, its times, and the arms that are each to be caught when they are slowed.
MACHINES: dict[str, tuple[str, Times, str]] = {
    "t4, driver 595": (
        "Tesla T4",
        T4
        | {"explicit": 0.776, "resident": 0.798, "prefetched": 0.797, "cold": 69.916}
        | {"preferred-gpu": 75.64, "prefetch-all": 17.349, "prefetch-out": 9.922},
        "explicit resident prefetched cold preferred-gpu prefetch-all prefetch-out pinned-in",
    ),
    "t4, driver 580": (
        "Tesla T4",
        T4
        | {"explicit": 0.768, "resident": 0.793, "prefetched": 0.792, "cold": 83.336}
        | {"preferred-gpu": 80.572, "prefetch-all": 24.214},
        "cold prefetch-all",
    ),
    "t4 on kaggle": (
        "Tesla T4",
        {"explicit": 3.2262 / 4, "resident": 3.1818 / 4, "zero-copy": 43.9518 / 4},
        "resident",
    ),
    "p100 on pcie": (
        "Tesla P100-SXM2-16GB",
        thesis((11.044, 10.532, 10.412, 7.145, 12.396, 11.389, 11.888, 4.662)),
        "cold prefetch-in prefetch-out pinned-out read-faulting",
    ),
    "p100 on nvlink": (
        "Tesla P100-SXM2-16GB",
        thesis((31.655, 14.013, 30.35, 24.583, 33.64, 11.69, 30.893, 14.264)),
        "cold prefetch-in pageable-in pageable-out",
    ),
    "v100 on power9": (
        "Tesla V100-SXM2-16GB",
        thesis((68.612, 32.969, 51.654, 23.233, 66.119, 18.148, 59.656, 8.989)),
        "cold prefetch-in prefetch-out",
    ),
    "v100 in a cloud": ("Tesla V100-SXM2-16GB", link(9.6, 11.4), "pinned-out"),
    "a100": (
        "NVIDIA A100-SXM4-40GB",
        link(12.3, 13.2)
        | {"explicit": 0.5625954 / 2, "gpu-born": 0.5510429 / 2, "dram-floor": three(1555)},
        "explicit gpu-born pinned-out",
    ),
    "an a100 at tursa, with another's link": (
        "NVIDIA A100-SXM4-40GB",
        {"cold": 84.86211 / 2, "prefetched": 0.29923 / 2, "upload": three(25.13)},
        "cold prefetched",
    ),
    "gtx 1080": ("NVIDIA GeForce GTX 1080", {"cold": 386.6, "prefetched": 13.3}, "prefetched"),
    "rtx 3080": ("NVIDIA GeForce RTX 3080", {"explicit": 497.164, "resident": 496.519}, "resident"),
    "b300": (
        "NVIDIA B300 SXM6 AC",
        link(57.6, 57.3)
        | {"cold": three(6.5), "prefetched": three(2409), "pageable-in": one(49)}
        | {"kernel-in": one(53.8), "kernel-out": one(52.8)}
        | {"combined-in": one(57.6), "portable-in": one(57.6)},
        "cold kernel-in kernel-out combined-in portable-in",
    ),
    "an h200 on the b300's host": (
        "NVIDIA H200",
        {"pinned-in": one(57.6), "pageable-in": one(49)},
        "pinned-in",
    ),
    "rtx 5090": (
        "NVIDIA GeForce RTX 5090",
        link(56.3829, 57.004)
        | {"pinned-both": one(44.3294), "kernel-in": one(51.4503), "kernel-out": one(46.6432)}
        | {"explicit": three(1118), "resident": three(1168), "prefetched": three(1106)},
        "pinned-both kernel-in resident prefetched",
    ),
    "gb200": (
        "NVIDIA GB200",
        link(211, 193)
        | {"explicit": three(4582), "resident": three(4504), "prefetched": three(4606)}
        | {"cold": three(14.1), "prefetch-in": one(115), "zero-copy": three(304)},
        "resident prefetched cold prefetch-in pinned-in pinned-out zero-copy",
    ),
    "a slow gh200": (
        "NVIDIA GH200",
        link(130, 67) | {"explicit": three(3165), "zero-copy": three(345), "prefetch-in": one(42)},
        "pinned-in prefetch-in zero-copy",
    ),
    "a fast gh200, with the slow one's kernel and prefetch": (
        "NVIDIA GH200 480GB",
        {"pinned-in": one(346), "kernel-in": one(342)}
        | {"explicit": three(3165), "prefetch-in": one(42)},
        "kernel-in prefetch-in",
    ),
    "a third gh200, with the slow one's kernel": (
        "NVIDIA GH200 480GB",
        {"pinned-in": one(97.423 * GIB), "combined-in": one(47.333 * GIB), "explicit": three(3165)},
        "combined-in pinned-in",
    ),
    "gb10": (
        "NVIDIA GB10",
        {"explicit": three(241.5), "resident": three(164.9), "prefetched": three(165.2)}
        | {"zero-copy": three(176.33), "dram-floor": three(273)},
        "explicit resident prefetched zero-copy",
    ),
    "thor": (
        "NVIDIA Thor",
        {"explicit": 4.8 / 6, "resident": 6.48 / 6, "zero-copy": 6.44 / 6},
        "resident zero-copy",
    ),
    "orin": ("Orin (nvgpu)", {"explicit": 2.4186622 / 2, "resident": 2.4156633 / 2}, "resident"),
    # These are umgate's own ratios on an H100, restated as times.
    "h100, latency and pools": (
        "NVIDIA H100 80GB HBM3",
        {"chase-device": 1, "small-in": 0.0243, "small-out": 0.0211}
        | {"chase-dense": 3.64, "chase-spread": 3.64}
        | {"device-malloc": 1, "pool-warm": 0.0222, "pool-released": 0.179},
        "small-in small-out chase-dense chase-spread pool-warm pool-released",
    ),
    # The rest are not published. They are worked out from a link's rate.
    "an h100 whose host carries one direction at a time": (
        "NVIDIA H100 80GB HBM3",
        {
            "pinned-in": one(50),
            "pinned-both": one(25),
            "serial": three(50),
            "overlapped": three(48),
        },
        "overlapped",
    ),
    "gen5 in a slow virtual machine": (
        "NVIDIA H100 PCIe",
        link(57, 57) | {"cold": three(2), "prefetch-in": one(8), "prefetch-all": three(8)},
        "cold prefetch-in prefetch-all",
    ),
    "t4 in an x4 slot": (
        "Tesla T4",
        {"pinned-in": 21.3052, "explicit": 0.776, "link-floor": 17.0398},
        "pinned-in",
    ),
    "one lane, with a short spin": (
        "NVIDIA GeForce GTX 1660 SUPER",
        {"pinned-in": 159.7888, "link-floor": 134.2226}
        | {"copy-behind": 162.473, "copy-beside": 159.7888},
        "pinned-in copy-beside",
    ),
}

# Bounds that hold for a whole class must leave room for its slowest healthy member. Where a machine
# is far from that, it takes a larger loss to reach them.
GROSS = 10
LARGER = {
    ("p100 on pcie", "cold"): 30,
    ("p100 on nvlink", "cold"): 35,
    ("v100 on power9", "cold"): 15,
}
LARGER |= {("p100 on nvlink", arm): 20 for arm in ("pageable-in", "pageable-out")}
LARGER |= {("gb200", "prefetch-in"): 15, ("h100, latency and pools", "pool-released"): 15}
# A prefetch that does nothing leaves its kernel as slow as the cold one.
LARGER |= {
    (machine, "prefetched"): round(
        MACHINES[machine][1]["cold"] / MACHINES[machine][1]["prefetched"]
    )
    for machine in ("gtx 1080", "an a100 at tursa, with another's link")
}


@pytest.mark.parametrize("machine", MACHINES)
def test_a_healthy_machine_passes_and_its_broken_twins_fail(box: Sandbox, machine: str) -> None:
    gpu, times, caught = MACHINES[machine]
    healthy = box.sim("check", box.table("t.json", times), "--gpu", gpu, "--format", "json")
    assert (healthy.code, healthy.json["verdict"]) == (0, "pass"), healthy.text
    for arm in caught.split():
        broken = times | {arm: times[arm] * LARGER.get((machine, arm), GROSS)}
        assert box.sim("check", box.table("t.json", broken), "--gpu", gpu).code == 1, arm


@pytest.mark.parametrize(
    ("gpu", "name"), [("NVIDIA GH200", "coherent"), ("Orin (nvgpu)", "integrated")]
)
def test_a_typed_name_finds_its_class(box: Sandbox, gpu: str, name: str) -> None:
    listed = box.sim("thresholds", "--gpu", gpu).out
    assert (f"{name}.toml" in listed, "discrete.toml" in listed) == (True, False)
