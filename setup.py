"""Compiles the Cython modules. Everything else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# CFLAGS replaces Python's own flags, so the ones that matter stand here. None changes a result:
# contraction is off so that every vector width rounds alike, and the last two only stop the
# compiler from guarding errno and exception flags, which keeps it from vectorising.
UNIX_FLAGS = ["-O3", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-g0"]
FLAGS = ["/O2", "/fp:precise"] if sys.platform == "win32" else UNIX_FLAGS

CHECKED = bool(os.environ.get("PUSHGP_CHECKED"))

SOURCES = {"pushgp.interpreter": Path("interpreter/interpreter.pyx")} | {
    ".".join(path.with_suffix("").parts): path for path in sorted(Path("pushgp").rglob("*.pyx"))
}

setup(
    ext_modules=cythonize(
        [
            Extension(name, [path.as_posix()], extra_compile_args=FLAGS)
            for name, path in SOURCES.items()
        ],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "infer_types": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
