"""The parts that work on a history, each with its targets."""

import concurrent.futures
import shutil
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import answers, duckdb, forms, load
from bench.failure import Failure
from bench.fleet import Shape
from bench.measure import Cost, cost_of, median_of, medians, output_of, typical
from bench.product import POOLBOOK, Server, import_anew, object_events_in, serving
from bench.report import Figure, Row, megabytes, milliseconds
from bench.session import QUERY_CLIENTS, QUESTIONS, Session, Subject
from bench.workload import survey

FLOOR = POOLBOOK.with_name("floor")
IMPORT_RATIO = 8
SENDERS = 32
COMPARED_ANSWERS = 500
SERVING_MEMORY_MB, IMPORT_MEMORY_MB, LARGE_MEMORY_MB = 150, 250, 700


def importing(session: Session) -> Iterator[Row]:
    main, (_, theirs) = session.main, session.baseline
    events, disk = main.workload.events, megabytes(main.imported.disk)
    rate = Figure(main.import_rate, "events/s")
    yield Row("import", rate, Figure(events / theirs.seconds, "events/s", "PostgreSQL"), at_least=IMPORT_RATIO)
    if FLOOR.exists():
        floor = typical(lambda: Cost(float(output_of(FLOOR, main.workload.file).split()[0])))
        yield Row("import, the aim", rate, Figure(events / floor.seconds, "events/s", "the floor"), at_least=0.5)
    else:
        session.notes.append(f"The floor was not measured: there is no {FLOOR}")
    yield Row("disk", disk, megabytes(theirs.disk, "PostgreSQL"), at_most=1 / 35)
    yield Row("disk", disk, megabytes(main.workload.size, "the input"), at_most=1 / 40)
    yield Row("memory, importing", megabytes(main.imported.memory), at_most=IMPORT_MEMORY_MB)


def other_forms(session: Session) -> Iterator[Row]:
    main, (_, theirs) = session.main, session.baseline
    file, store, events = session.scratch / "form.jsonl", session.scratch / "form.db", main.workload.events
    expected = object_events_in(main.store)
    for name in forms.other_forms(main.workload.file, main.store, file):
        ours = typical(lambda: import_anew(file, store))
        if (stored := object_events_in(store)) != expected:
            raise Failure(f"the form '{name}' gave {stored} events, and not {expected}")
        rates = Figure(events / ours.seconds, "events/s"), Figure(events / theirs.seconds, "events/s", "PostgreSQL")
        yield Row(f"import, {name}", *rates, at_least=IMPORT_RATIO)


def against_duckdb(session: Session) -> Iterator[Row]:
    main = session.main
    session.notes.append(f"DuckDB {duckdb.version()}")
    main.workload.warm()
    theirs = typical(lambda: duckdb.load(main.workload, session.scratch / "duckdb"))
    rate = Figure(main.workload.events / theirs.seconds, "events/s", "DuckDB")
    yield Row("import", Figure(main.import_rate, "events/s"), rate)
    yield Row("disk", megabytes(main.imported.disk), megabytes(theirs.disk, "DuckDB"))
    yield Row("memory, importing", megabytes(main.imported.memory), megabytes(theirs.memory, "DuckDB"))


def same_answers(session: Session) -> Iterator[Row]:
    postgres, _ = session.baseline
    questions = answers.questions_about(session.main.workload, COMPARED_ANSWERS)
    with serving(session.main.store) as server:
        differences = answers.differences(server, postgres, questions)
    if differences:
        raise Failure("\n".join([f"{len(differences)} of {len(questions)} answers differ:", *differences[:5]]))
    yield Row("answers that equal PostgreSQL's", Figure(len(questions), f"of {len(questions)}"))


def queries(session: Session) -> Iterator[Row]:
    postgres, _ = session.baseline
    ours, questions = session.main.service, session.main.workload.questions(QUESTIONS)
    theirs = median_of(3, lambda: postgres.query_rate(questions, QUERY_CLIENTS, session.seconds))
    rates = Figure(ours.query_rate, "queries/s"), Figure(theirs, "queries/s", "PostgreSQL")
    yield Row(f"a pool at a past time, {QUERY_CLIENTS} clients", *rates, at_least=4)
    yield Row("memory, serving queries", megabytes(ours.memory), at_most=SERVING_MEMORY_MB)


def commits(session: Session) -> Iterator[Row]:
    (postgres, _), workload = session.baseline, session.main.workload
    nodes = workload.last_nodes(1000)
    with serving(shutil.copytree(session.main.store, session.scratch / "posted")) as server:
        ours = median_of(3, lambda: load.post_heartbeats(server, nodes, workload.end, SENDERS, session.seconds).rate)
        memory = server.peak_memory()
    sample = nodes[:: max(1, len(nodes) // SENDERS)]  # They must fit on a command line.
    theirs = median_of(3, lambda: postgres.commit_rate(sample, SENDERS, session.seconds))
    rates = Figure(ours, "events/s"), Figure(theirs, "events/s", "PostgreSQL")
    yield Row(f"single events, synced, {SENDERS} senders", *rates, at_least=2)
    yield Row("memory, serving those senders", megabytes(memory), at_most=SERVING_MEMORY_MB)


def audit(session: Session) -> Iterator[Row]:
    main = session.main
    for command in (["verify"], ["export", "--format", "jsonl"]):
        cost = typical(lambda: cost_of(POOLBOOK, *command, "--data", main.store))
        figures = Figure(cost.seconds, "s"), Figure(main.imported.seconds, "s", "import")
        yield Row(f"`{' '.join(command)}`", *figures, at_most=1)


def ingest_while_exporting(server: Server, file: Path) -> None:
    """Exports the whole log, again and again, for as long as the import takes."""
    ended = threading.Event()

    def export() -> None:
        while not ended.is_set():
            cost_of(POOLBOOK, "export", "--server", server.url, "--format", "jsonl")

    with concurrent.futures.ThreadPoolExecutor() as threads:
        exports = threads.submit(export)
        try:
            cost_of(POOLBOOK, "import", "--server", server.url, file)
        finally:
            ended.set()
        exports.result()


def busy(session: Session) -> Iterator[Row]:
    earlier, later, store = (session.scratch / name for name in ("earlier.jsonl", "later.jsonl", "busy"))
    session.main.workload.halve(earlier, later)
    questions = survey(earlier, skim=True).questions(QUESTIONS)

    def run() -> tuple[float, float, float]:
        import_anew(earlier, store)
        with serving(store) as server:
            idle = load.ask(server, questions, QUERY_CLIENTS, session.seconds)
            loaded = load.ask(server, questions, QUERY_CLIENTS, lambda: ingest_while_exporting(server, later))
            return idle.p99_seconds, loaded.p99_seconds, server.peak_memory()

    idle, loaded, memory = medians(run() for _ in range(3))
    yield Row("queries' p99 under ingest and export", milliseconds(loaded), milliseconds(idle, "idle"), at_most=10)
    yield Row("memory, serving all three", megabytes(memory), at_most=SERVING_MEMORY_MB)


def history(session: Session) -> Iterator[Row]:
    def figures(subject: Subject, of: str = "") -> list[tuple[str, Figure, float]]:
        return [
            ("import", Figure(subject.imported.seconds, "s", of), 11),
            ("disk", megabytes(subject.imported.disk, of), 11),
            ("a query", milliseconds(QUERY_CLIENTS / subject.service.query_rate, of), 1.3),
            ("start-up", milliseconds(subject.start_up_seconds, of), 1.3),
            ("replay of a pool's hour", milliseconds(subject.replay_seconds, of), 1.3),
            ("memory, importing", megabytes(subject.imported.memory, of), 1.3),
            ("memory, serving", megabytes(subject.service.memory, of), 1.3),
        ]

    hours = session.shape.hours
    short = figures(session.generated_base, f"{hours:g} hours")
    long = figures(session.generated(replace(session.shape, hours=10 * hours)))
    for (what, ours, bound), (_, against, _) in zip(long, short):
        yield Row(f"{10 * hours:g} hours: {what}", ours, against, at_most=bound)


def larger(session: Session, title: str, shape: Shape, bound: float) -> Iterator[Row]:
    """It lasts as many hours as the base, so that about the same share of its events are heartbeats."""
    base = Figure(1e6 / session.generated_base.import_rate, "µs", f"{session.shape.nodes:,} Nodes")
    large = session.generated(shape)
    yield Row(f"{title}: import, an event", Figure(1e6 / large.import_rate, "µs"), base, at_most=bound)
    yield Row(f"{title}: memory, importing", megabytes(large.imported.memory), at_most=LARGE_MEMORY_MB)
    yield Row(f"{title}: memory, serving", megabytes(large.service.memory), at_most=LARGE_MEMORY_MB)
    yield Row(f"{title}: a pool at a past time", Figure(large.service.query_rate, "queries/s"))


def large_fleet(session: Session) -> Iterator[Row]:
    nodes = 10 * session.shape.nodes
    return larger(session, f"{nodes:,} Nodes", replace(session.shape, nodes=nodes), 1.5)


def large_pool(session: Session) -> Iterator[Row]:
    nodes = 2 * session.shape.nodes
    for kind in ("MachineDeployment", "MachinePool"):
        shape = replace(session.shape, nodes=nodes, pool_size=nodes, only_kind=kind)
        yield from larger(session, f"one {kind} of {nodes:,}", shape, 3)
