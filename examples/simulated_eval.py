"""Stands in for an evaluation harness in docs/guide.md: prints a table of made-up results of two prompts.

Usage: python examples/simulated_eval.py FIRST_QUESTION LAST_QUESTION
"""

import random
import sys

SUBJECTS = ("algebra", "geometry", "probability")
# Each prompt's skill and its usual number of tokens. The new one is truly right about 6 points more often.
PROMPTS = {"old": (0.85, 120), "new": (0.91, 180)}

print("prompt,task,item,correct,tokens")
for question in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
    chance = random.Random(question)
    difficulty = chance.random()
    for prompt, (skill, tokens) in PROMPTS.items():
        correct = difficulty + chance.random() / 2 < skill
        print(prompt, SUBJECTS[question % 3], question, int(correct), round(tokens * (0.5 + chance.random())), sep=",")
