"""Checks that both sides name the same Nodes of a pool, with the same readiness."""

import random
from datetime import timedelta

from bench.postgres import Postgres
from bench.product import Server
from bench.workload import Question, Workload

Answer = dict[str, bool] | None  # Each Node's readiness, or None if there was no such pool.


def questions_about(workload: Workload, count: int) -> list[Question]:
    """Mostly pools in their lives, but also at any time at all, and at the edges of their lives."""
    chance, instant = random.Random(count), timedelta(microseconds=1)
    questions = workload.questions(count - 2 * (count // 10))
    for life in chance.choices(workload.lives, k=count // 10):
        edge = chance.choice((life.start - instant, life.start, life.end, life.end + instant))
        anytime = workload.start + (workload.end - workload.start) * chance.random()
        questions += [Question(life.pool, edge), Question(life.pool, anytime)]
    return questions


def answer_of(server: Server, question: Question) -> Answer:
    pool = server.request(question.path)
    return pool and {node["name"]: node["ready"] for node in pool["nodeRefs"]}


def differences(server: Server, postgres: Postgres, questions: list[Question]) -> list[str]:
    return [
        f"{question.path}: poolbook says {ours}, PostgreSQL {theirs}"
        for question, theirs in zip(questions, postgres.answers(questions), strict=True)
        if (ours := answer_of(server, question)) != theirs
    ]
