"""A Ray cluster of two nodes on loopback. It prints its address, and ends with its input."""

import sys

from ray.cluster_utils import Cluster

from standwatch.app.archive.cluster import without_api_server

cluster = Cluster()
try:
    with without_api_server():
        for _ in range(2):
            cluster.add_node(num_cpus=1, object_store_memory=10**8, include_dashboard=False)
    print("address", cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
