"""Do a command's job in the usual Python way, as a whole process that commands.py times.

    python bench/peers.py bm25s-index|dense-index CORPUS.jsonl DIRECTORY
    python bench/peers.py bm25s-search|dense-search QUERIES.jsonl DIRECTORY
    python bench/peers.py rerank LISTS.jsonl

Each also prints its time after its libraries and models were loaded.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from search import read_rows, read_texts

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TOP_K = 10


@contextmanager
def report_work_time() -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"work: {time.perf_counter() - start} s, {time.process_time() - cpu} s of CPU", file=sys.stderr)


def tokenize_with_bm25s(path: Path) -> object:
    import bm25s
    import Stemmer

    return bm25s.tokenize(read_texts(path), stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


def index_with_bm25s(corpus: Path, directory: Path) -> None:
    import bm25s

    with report_work_time():
        retriever = bm25s.BM25()
        retriever.index(tokenize_with_bm25s(corpus), show_progress=False)
        retriever.save(directory)


def search_with_bm25s(queries: Path, directory: Path) -> None:
    import bm25s

    with report_work_time():
        print(bm25s.BM25.load(directory, mmap=True).retrieve(tokenize_with_bm25s(queries), k=TOP_K, show_progress=False))


def index_with_faiss(corpus: Path, directory: Path) -> None:
    import faiss
    from sentence_transformers import SentenceTransformer

    embedder = SentenceTransformer(EMBEDDER, device="cpu")
    with report_work_time():
        vectors = embedder.encode(read_texts(corpus))
        index = faiss.IndexFlatIP(vectors.shape[1])
        index.add(vectors)
        directory.mkdir()
        faiss.write_index(index, str(directory / "vectors"))
        (directory / "corpus.jsonl").write_bytes(corpus.read_bytes())


def search_with_faiss(queries: Path, directory: Path) -> None:
    """The standard pipeline: the nearest vectors, reranked by the cross-encoder."""
    import faiss
    from sentence_transformers import CrossEncoder, SentenceTransformer

    embedder, reranker = SentenceTransformer(EMBEDDER, device="cpu"), CrossEncoder(RERANKER, device="cpu")
    with report_work_time():
        query_texts, texts = read_texts(queries), read_texts(directory / "corpus.jsonl")
        nearest = faiss.read_index(str(directory / "vectors")).search(embedder.encode(query_texts), TOP_K)[1]
        for query, found in zip(query_texts, nearest, strict=True):
            print(reranker.rank(query, [texts[n] for n in found]))


def rerank_lists(lists: Path) -> None:
    from sentence_transformers import CrossEncoder

    reranker = CrossEncoder(RERANKER, device="cpu")
    with report_work_time():
        for row in read_rows(lists):
            print(reranker.rank(row["query"], [passage["passage_text"] for passage in row["passages"]]))


JOBS: dict[str, Callable[..., None]] = {
    "bm25s-index": index_with_bm25s,
    "bm25s-search": search_with_bm25s,
    "dense-index": index_with_faiss,
    "dense-search": search_with_faiss,
    "rerank": rerank_lists,
}

if __name__ == "__main__":
    JOBS[sys.argv[1]](*map(Path, sys.argv[2:]))
