"""The snapshot, clip and skeletons of each alert."""
