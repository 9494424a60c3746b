"""What each worker asks of a cluster, and how many of them fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from standwatch.errors import UsageError

Node = Mapping[str, float]  # its resources, as Ray names them


@dataclass(frozen=True)
class Share:
    cpus: int
    gpus: int

    def workers_on(self, nodes: Sequence[Node]) -> int:
        wanted = [(name, n) for name, n in (("CPU", self.cpus), ("GPU", self.gpus)) if n]
        return sum(int(min(node.get(name, 0) // n for name, n in wanted)) for node in nodes)


def share_of(nodes: Sequence[Node], jobs: int, on_gpu: bool, cpus: int | None) -> Share:
    """By default a worker for each CPU or GPU, or fewer and larger ones if jobs are few."""
    smallest = Share(1, int(on_gpu))
    useful = [node for node in nodes if smallest.workers_on([node])]
    if not useful:
        lack = "a GPU for DeepStream; use --backend portable" if on_gpu else "a CPU; add a node"
        raise UsageError(f"no node of the Ray cluster has {lack}")
    if on_gpu:
        even = min(node["CPU"] // node["GPU"] for node in useful)
    else:
        sizes = [node["CPU"] for node in useful]
        even = min(sum(sizes) // jobs, *sizes)
    share = Share(cpus or max(int(even), 1), smallest.gpus)
    if not share.workers_on(nodes):
        most = max(node["CPU"] for node in useful)
        raise UsageError(f"--ray-cpus {cpus}: the largest node has {most:.0f}; ask for fewer")
    return share
