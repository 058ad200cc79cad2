# The build context is the repository's root. Every service of compose.yaml runs from this image.
FROM python:3.13-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/gillie \
    && /opt/gillie/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[hosted]"

FROM python:3.13-slim-trixie
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home gillie \
    && install -d -o gillie -g gillie -m 700 /data
COPY --from=build /opt/gillie /opt/gillie
ENV PATH=/opt/gillie/bin:$PATH LANG=C.UTF-8
USER 1000
