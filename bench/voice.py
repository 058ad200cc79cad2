"""How well and how fast the default Whisper hears synthetic speech, and how fast Piper speaks."""

import asyncio
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from bench.report import report
from gillie.app import App
from gillie.desk import voice
from gillie.models.local.catalogue import VOICE_DEFAULTS
from gillie.models.voice import audio
from tests.support.llama import MODELS
from tests.support.product import scratch_environment
from tests.support.voice import espeak

SENTENCES = (
    "Remind me tomorrow morning to call my sister.",
    "What is on my calendar next week?",
    "Write a shopping list with milk, bread and apples.",
    "Did the landlord answer my last message?",
    "Move the meeting to Thursday afternoon.",
    "Turn off the lights in the kitchen.",
    "How much did I spend on food this month?",
    "Find a train that arrives before noon.",
    "Remember that my daughter is allergic to peanuts.",
    "Tell me when the price of that bicycle drops.",
)


def words(text):
    return re.findall(r"[a-z']+", text.lower())


def mistakes(said, heard):
    """Words that were changed, dropped or added."""
    row = list(range(len(heard) + 1))
    for n, word in enumerate(said, 1):
        above, row = row, [n]
        for m, other in enumerate(heard, 1):
            row.append(min(above[m] + 1, row[-1] + 1, above[m - 1] + (word != other)))
    return row[-1]


async def timed(work):
    began = time.perf_counter()
    return await work, time.perf_counter() - began


async def measure(app):
    for name in VOICE_DEFAULTS:
        await voice.install(app, name, lambda progress: None)
    spoken = [await timed(app.voice.speak(each)) for each in SENTENCES]
    figures = {"Seconds for Piper to speak a sentence, median": statistics.median(each for _, each in spoken)}
    voices = {"Piper": [each.audio for each, _ in spoken], "espeak-ng": list(map(espeak, SENTENCES))}
    for name, recordings in voices.items():
        heard = [await timed(app.voice.transcribe(each)) for each in recordings]
        wrong = sum(mistakes(words(a), words(b)) for a, (b, _) in zip(SENTENCES, heard, strict=True))
        figures[f"Words misheard from {name}, of {len(words(' '.join(SENTENCES)))}"] = wrong
        figures[f"Seconds to transcribe a sentence by {name}, median"] = statistics.median(
            seconds for _, seconds in heard
        )
    lengths = [(await audio.decode(each, audio.WAV)).seconds for each in voices["Piper"]]
    figures["Seconds that a sentence by Piper lasts, median"] = statistics.median(lengths)
    for child in psutil.Process().children():
        name = re.search(r"(\w+)_process", str(child.cmdline()))[1].title()
        figures[f"MiB resident in {name}'s process"] = child.memory_info().rss / 2**20
    return [(name, value, None) for name, value in figures.items()]


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with App(scratch_environment(Path(folder)) | {"GILLIE_MODELS": os.fspath(MODELS)}) as app:
            return await measure(app)


if __name__ == "__main__":
    report(asyncio.run(main()))
