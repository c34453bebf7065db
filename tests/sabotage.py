"""Run a command, and kill a process just after its Nth run of one query, inside that transaction.

Usage: sabotage.py QUERY N PID ARGUMENT...   A PID of 0 is the command itself.
"""

import itertools
import os
import sys

import neo4j
import psutil

from kgctl import cypher
from kgctl.cli import main
from kgctl.store import database, reading

query, nth, pid, *arguments = sys.argv[1:]
reading.BATCH_WEIGHT = 30  # many transactions from a small input
database.RETRY_SECONDS = 1
runs = itertools.count(1)
run = neo4j.ManagedTransaction.run


def run_and_kill(transaction, text, *parameters):
    result = run(transaction, text, *parameters)
    if text == cypher.load(query) and next(runs) == int(nth):
        psutil.Process(int(pid) or os.getpid()).kill()
    return result


neo4j.ManagedTransaction.run = run_and_kill
main(arguments)
