"""Runs: a state machine over the journal that asks a model and hands its calls to the gate."""
