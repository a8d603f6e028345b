"""Downloads a model from Hugging Face, unless it is cached, and prints its folder.

It runs as a process of its own, which can be stopped and leaves no libraries in the indexer.
"""

import sys
from contextlib import suppress

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The first that a model has is used."""


def download(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    def cached(file: str) -> str | None:
        path = try_to_load_from_cache(name, file)
        return path if isinstance(path, str) else None

    tokenizer = cached(TOKENIZER) or hf_hub_download(name, TOKENIZER)
    if not any(map(cached, WEIGHTS)):
        with suppress(EntryNotFoundError, HfHubHTTPError):
            hf_hub_download(name, POOLING)
        for file in WEIGHTS:
            with suppress(EntryNotFoundError):
                hf_hub_download(name, file)
                break
    return tokenizer.removesuffix(TOKENIZER)


if __name__ == "__main__":
    try:
        sys.stdout.write(download(sys.argv[1]))
    except Exception as error:  # noqa: BLE001
        sys.exit(" ".join(str(error).split()))
