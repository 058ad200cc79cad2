"""Bringing in memory and conversations from elsewhere. Each reader only reads; `intake` alone stores."""
