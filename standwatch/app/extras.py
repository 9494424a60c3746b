"""The optional parts of the installation, and how to add one."""

import importlib.util
import shlex
import sys
from typing import NamedTuple


class Extra(NamedTuple):
    purpose: str
    modules: tuple[str, ...]


_EXPORT = ("torch", "onnx", "onnxruntime", "nncf", "safetensors", "scipy")
EXTRAS = {
    "yolo": Extra("converts YOLO weights", (*_EXPORT, "ultralytics")),
    "export": Extra("exports recognisers", _EXPORT),
    "train": Extra("trains recognisers", (*_EXPORT, "mujoco", "pygltflib", "sklearn", "timm")),
    "plot": Extra("draws plots", ("matplotlib",)),
    "ray": Extra("spreads archives over a cluster", ("ray",)),
}


def is_installed(extra: str) -> bool:
    return all(map(importlib.util.find_spec, EXTRAS[extra].modules))


def pip_install(*requirements: str) -> str:
    """The command, for this very environment."""
    return shlex.join([sys.executable, "-m", "pip", "install", *requirements])


def install_command(extra: str) -> str:
    return pip_install(f"standwatch[{extra}]")
