"""Make unlabelled lists for a teacher to score, from the passages of MS MARCO rows.

    python bench/questions.py COUNT LISTS.jsonl... > QUESTIONS.jsonl

The questions are those that the passages ask, and others made from their sentences. They
need not be good: the teacher model labels the passages. Needs bm25s and PyStemmer.
"""

import json
import random
import re
import sys
from pathlib import Path

import bm25s
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

QUESTION_PATTERN = re.compile(r"(?:^|(?<=[.?!:] ))(?:What|How|Why|When|Where|Who|Which|Is|Are|Can|Does|Do)\b[^.?!:]{8,80}\?")
SUBJECT_PATTERN = re.compile(r"(?:The |An? )?((?:[\w'-]+ ){1,4}?)(?:is|are|was|means|refers)\b")
DEFINITION_TEMPLATES = [
    "what is {}",
    "what is a {}",
    "what are {}",
    "{} definition",
    "define {}",
    "what does {} mean",
    "who is {}",
]
# Patterns of answers in a sentence, each with question templates.
TEMPLATES_BY_ANSWER_PATTERN = {
    r"\$ ?[\d,.]+": ["how much does {} cost", "average cost of {}", "how much {}", "{} price", "{} salary"],
    r"\d+ (?:second|minute|hour|day|week|month|year)s?": ["how long does {}", "how long to {}", "how often {}", "what age {}"],
    r"\b(?:1[5-9]|20)\d\d\b": ["when was {}", "when did {}", "what year {}"],
    r"\b\d[\d,.]*\b": ["how many {}", "how much {}", "what is the average {}"],
    r"\b(?:in|near|at) (?:the )?[A-Z]\w+": ["where is {}", "where is {} located", "where does {}"],
    r"\bby [A-Z]\w+": ["who {}", "who was {}"],
    r"\b(?:because|caused by|due to)\b.*": ["why {}", "why does {}", "what causes {}"],
    r"\b(?:includ\w+|such as)\b.*": ["types of {}", "what are {}", "examples of {}", "which {}"],
    r"\b(?:used (?:to|for)|helps?)\b.*": ["what is {} used for", "what does {} do", "{} benefits"],
    r"$": ["{}", "what {}", "what is {}", "what is the {}", "is {}", "can {}", "does {}", "how to {}", "how does {}"],
}


def generate_question(sentence: str, rng: random.Random) -> str:
    """Return a question that the sentence may answer, or nothing."""
    subject = SUBJECT_PATTERN.match(sentence)
    if subject and subject[1].split()[0].lower() not in STOPWORDS_EN_PLUS and rng.random() < 0.6:
        return rng.choice(DEFINITION_TEMPLATES).format(subject[1].strip())
    answer = rng.choice([pattern for pattern in TEMPLATES_BY_ANSWER_PATTERN if re.search(pattern, sentence)][:2])
    words = re.findall(r"[A-Za-z][\w'-]*", re.sub(answer, "", sentence))
    keyword_indexes = [i for i, word in enumerate(words) if word.lower() not in STOPWORDS_EN_PLUS]
    if len(keyword_indexes) < 3:
        return ""
    count = rng.randint(2, min(5, len(keyword_indexes)))
    start = rng.choice([0, rng.randint(0, len(keyword_indexes) - count)])
    chosen = keyword_indexes[start : start + count]
    kept = words[chosen[0] : chosen[-1] + 1] if rng.random() < 0.5 else [words[i] for i in chosen]
    return rng.choice(TEMPLATES_BY_ANSWER_PATTERN[answer]).format(" ".join(kept))


def main() -> None:
    count, rng = int(sys.argv[1]), random.Random(1)
    rows = [json.loads(line) for path in sys.argv[2:] for line in Path(path).read_text(encoding="utf-8").splitlines()]
    texts = sorted({passage["passage_text"] for row in rows for passage in row["passages"]})
    extracted = {question.rstrip("?").lower() for text in texts for question in QUESTION_PATTERN.findall(text)}
    # A passage that repeats the question would leak the label.
    corpus = sorted({rest for text in texts if len(rest := QUESTION_PATTERN.sub("", text).strip()) > 80})
    sentences = [sentence for text in corpus for sentence in re.split(r"(?<=[.!]) ", text)]
    generated = {generate_question(sentence, rng).lower() for sentence in rng.choices(sentences, k=count)}
    questions = sorted((extracted | generated) - {""})

    index, stemmer = bm25s.BM25(), Stemmer.Stemmer("english")
    index.index(bm25s.tokenize(corpus, stemmer=stemmer, show_progress=False), show_progress=False)
    hits, _ = index.retrieve(bm25s.tokenize(questions, stemmer=stemmer, show_progress=False), k=20, show_progress=False)
    for question, found in zip(questions, hits, strict=True):
        chosen = [*found[:4], *rng.sample(list(found[4:]), 6)]
        print(json.dumps({"query": question, "passages": [{"passage_text": corpus[i]} for i in chosen]}))


if __name__ == "__main__":
    main()
