"""Speech to text and text to speech, by a provider or by Whisper and Piper on this computer."""
