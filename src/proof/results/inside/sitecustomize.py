"""Every Python process of a check loads this first. If the process turns out to be pytest, it adds a plug-in that
records each test. Naming the plug-in in PYTEST_ADDOPTS would break a script that sets its own PYTHONPATH.

PYTEST_DONT_REWRITE
"""

import importlib.machinery
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HERE)
PLUGIN = "loopx_results"
MESSAGE_LENGTH = 20000


def read_settings():
    import json

    with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as file:
        return json.load(file)


def hide_from_tests():
    """Gives the tests the environment that they would have without loopx. A runner that they start records nothing."""
    import json

    preload = "--require " + json.dumps(os.path.join(FOLDER, "preload.cjs"), ensure_ascii=False)
    values = {"NODE_OPTIONS": os.environ.get("NODE_OPTIONS", "").replace(preload, "").strip()}
    for name, ours in (("PYTHONPATH", HERE), ("PATH", os.path.join(FOLDER, "bin"))):
        values[name] = os.pathsep.join(each for each in os.environ.get(name, "").split(os.pathsep) if each != ours)
    for name, value in values.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def ignore_bytecode_under(top):
    """Python trusts cached bytecode if its source has the same size and second, which a quick small edit keeps."""
    from _pytest.assertion import rewrite

    def is_ours(path):
        return str(path).startswith(top + os.sep) and "site-packages" not in str(path)

    loader = importlib.machinery.SourceFileLoader
    get_code, read_pyc = loader.get_code, rewrite._read_pyc

    def fresh_code(self, name):
        path = self.get_filename(name)
        return self.source_to_code(self.get_data(path), path) if is_ours(path) else get_code(self, name)

    loader.get_code = fresh_code
    rewrite._read_pyc = lambda source, *rest, **named: None if is_ours(source) else read_pyc(source, *rest, **named)


def message_of(report):
    """The error that ended a test or the loading of a file, as "Name: message"."""
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash and not crash.message.startswith("E "):
        return crash.message[:MESSAGE_LENGTH]
    text = str(report.longrepr)
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    named = [line for line in errors if line.split(":")[0].endswith(("Error", "Exception"))]
    return (named[-1] if named else "\n".join(errors) or text)[:MESSAGE_LENGTH]


class Recorder:
    """Writes the lines that records.ts describes."""

    def __init__(self):
        import json
        import time

        # Both are taken before a test can replace them, or the file system, with a mock.
        self.to_json = json.JSONEncoder().encode
        name = "%024d-%d" % (time.monotonic() * 1e9, os.getpid())
        self.file = open(os.path.join(FOLDER, "records", name), "a", encoding="utf-8")
        self.write(start="pytest")
        self.root = ""
        self.open_tests = {}
        self.finished = 0

    def write(self, **line):
        try:
            self.file.write(self.to_json(line) + "\n")
            self.file.flush()
        except (OSError, ValueError):
            pass  # The tests go on. The record gets no end, and so counts as cut short.

    def load_failed(self, file, message):
        self.write(problem={"kind": "load_failed", "file": file, "message": message})

    def file_of(self, node_id):
        return os.path.normpath(os.path.join(self.root, node_id.split("::")[0]))

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

    def pytest_collectreport(self, report):
        if report.failed:
            self.load_failed(self.file_of(report.nodeid), message_of(report))

    def pytest_runtest_logreport(self, report):
        """A test has a report for its setup, its call, its teardown and each subtest, and again for each retry."""
        test = self.open_tests.setdefault(report.nodeid, {"status": "skipped"})
        if report.outcome == "rerun":
            test.update(flaky=True, status="retrying")
        elif test["status"] == "failed":
            pass
        elif report.failed:
            test.update(status="failed", message=message_of(report))
        elif report.when == "call" or report.skipped:
            test["status"] = "passed" if report.passed else "skipped"
        if report.when in ("setup", "call") or test["status"] == "retrying":
            return
        if report.location[1] is not None:
            test["line"] = report.location[1] + 1
        self.write(test=dict(test, file=self.file_of(report.nodeid), names=names_of(report.nodeid)))
        self.finished += 1
        del self.open_tests[report.nodeid]

    def pytest_sessionfinish(self, session, exitstatus):
        # 0, 1 and 5 stand for passed, failed and no tests. A test may also call pytest.exit with any of them.
        if exitstatus in (0, 1, 5) and self.finished >= session.testscollected:
            self.write(end=True)

    def pytest_unconfigure(self):
        self.file.close()


def names_of(node_id):
    """The classes and the function in an id such as "test_a.py::TestSum::test_adds[a::b]"."""
    path, bracket, parameters = node_id.partition("::")[2].partition("[")
    names = path.split("::")
    return names[:-1] + [names[-1] + bracket + parameters]


def selector(only):
    import pytest

    files = {each["file"] for each in only}

    def is_wanted(item):
        names = names_of(item.nodeid)
        spellings = (names, names[:-1] + [names[-1].partition("[")[0]])
        file = os.path.realpath(str(getattr(item, "path", None) or item.fspath))
        wanted = [each.get("names", []) for each in only if each["file"] == file]
        return any(spelling[: len(start)] == start for start in wanted for spelling in spellings)

    class Selector:
        @pytest.hookimpl(tryfirst=True)
        def pytest_make_collect_report(self, collector):
            """A file that is not selected is not loaded, so an error in it stops nothing."""
            if isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package):
                if os.path.realpath(str(getattr(collector, "path", None) or collector.fspath)) not in files:
                    return pytest.CollectReport(collector.nodeid, "passed", None, [])

        def pytest_collection_modifyitems(self, items):
            items[:] = [item for item in items if is_wanted(item)]

        def pytest_sessionfinish(self, session, exitstatus):
            if exitstatus == 5:
                session.exitstatus = 0

    return Selector()


def make_plugin():
    import pytest

    class FirstRun:
        """Only the first run in a process counts. A later one is one that a test started."""

        config = None
        recorder = None

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config):
            is_first = self.config is None
            if is_first:
                self.config = early_config
                self.start(early_config.pluginmanager)
            outcome = yield
            if is_first and self.recorder and outcome.excinfo:
                error = outcome.excinfo[1]
                cause = getattr(error, "cause", None) or error
                self.recorder.load_failed(str(getattr(error, "path", "")), "%s: %s" % (type(cause).__name__, cause))

        def start(self, plugins):
            settings = read_settings()
            ignore_bytecode_under(settings["top"])
            if "only" in settings:
                plugins.register(selector(settings["only"]))
            # The workers of pytest-xdist pass their results to the process that started them.
            if "PYTEST_XDIST_WORKER" not in os.environ:
                try:
                    self.recorder = Recorder()
                except OSError:
                    return  # The tests run all the same, and the report is missing.
                plugins.register(self.recorder)

        @pytest.hookimpl(tryfirst=True)
        def pytest_collection(self):
            hide_from_tests()

    return FirstRun()


def add_plugin(config):
    """Puts a module of ours on pytest's list of the plug-ins that every run loads."""
    made = []

    def pytest_addhooks(pluginmanager):
        made[:] = made or [make_plugin()]
        pluginmanager.register(made[0])

    sys.modules[PLUGIN] = type(sys)(PLUGIN, "PYTEST_DONT_REWRITE")
    sys.modules[PLUGIN].pytest_addhooks = pytest_addhooks
    config.default_plugins = tuple(config.default_plugins) + (PLUGIN,)


class PytestWatcher:
    """An import hook that lets pytest's config module load as usual, and then adds the plug-in."""

    def find_spec(self, name, path=None, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == "_pytest.config" else None
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            load = spec.loader.exec_module

            def load_and_add(module):
                load(module)
                add_plugin(module)

            spec.loader.exec_module = load_and_add
        return spec

    def invalidate_caches(self):
        pass


def load_hidden_sitecustomize():
    """Python loads only the first module of this name, and the system or the project may have one too."""
    import importlib.util

    sys.path[:] = [each for each in sys.path if each != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        sys.modules["loopx_sitecustomize"] = sys.modules["sitecustomize"]
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, PytestWatcher())
load_hidden_sitecustomize()
