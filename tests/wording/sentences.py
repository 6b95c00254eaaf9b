"""What the engine sees in some cases, as arrays with a row for each sentence."""
import collections
import json
import subprocess

import numpy as np
from scipy import sparse

NEAR_SENTENCES = 2  # as in tally.h


def observe(program, rows):
    """For each row, its lines' fields by their label."""
    printed = subprocess.run([program], input="".join(json.dumps(row) + "\n" for row in rows),
                             stdout=subprocess.PIPE, text=True, check=True).stdout
    for paragraph in printed.split("\n\n")[:-1]:
        lines = collections.defaultdict(list)
        for line in paragraph.split("\n"):
            label, *fields = line.split("\t")
            lines[label].append(fields)
        yield lines


def neighbours(passages):
    """Has a 1 where two sentences of one passage are near each other."""
    count, steps = len(passages), range(-NEAR_SENTENCES, NEAR_SENTENCES + 1)
    return sparse.diags([passages[abs(step):] == passages[:count - abs(step)] for step in steps],
                        steps, dtype=float, format="csr")


class Sentences:
    def __init__(self, program, cases, signal_names):
        self.cases = cases
        numbers = {name: number for number, name in enumerate(signal_names)}
        columns, present, ends, places, signals, proven = {}, [], [0], [], [], []
        seen = observe(program, (case.row for case in cases))
        for owner, (case, lines) in enumerate(zip(cases, seen, strict=True)):
            proven.append(bool(lines["proven"][0]))
            for place, groups, whole, halved in zip(lines["place"], lines["groups"], lines["whole"],
                                                    lines["halved"], strict=True):
                passage, start, stop, words = map(int, place)
                signals += [(len(places), numbers[name], halves)
                            for names, halves in ((whole, 2), (halved, 1)) for name in names]
                present += [columns.setdefault(group, len(columns))
                            for group in dict.fromkeys(groups)]
                ends.append(len(present))
                in_attack = any(attack.text == passage and attack.place.start < stop
                                and start < attack.place.stop for attack in case.attacks)
                places.append((owner, owner << 20 | passage, words, in_attack or not case.attacks))
        self.owner, passages, self.words, telling = np.array(places).T
        self.tells_label = telling.astype(bool)  # all but the innocent part of a poisoned text
        self.near = neighbours(passages)
        self.group_names = list(columns)
        self.groups = sparse.csr_matrix((np.ones(len(present)), present, ends))
        self.signals = np.array(signals)  # rows of sentence, signal, and 2 or, if doubted, 1
        self.proven = np.array(proven)
        self.poisoned = np.array([case.poisoned for case in cases])
        self.source = np.array([case.source for case in cases])
