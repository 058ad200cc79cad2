# The build context is the repository's root.
FROM python:3.13-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/gillie \
    && /opt/gillie/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[postgres]"

FROM python:3.13-slim-trixie
COPY --from=build /opt/gillie /opt/gillie
RUN useradd --uid 1000 relay && install -d -o relay -g relay -m 700 /data
# SQLite needs room for a second copy of the file while it rewrites it.
ENV PATH=/opt/gillie/bin:$PATH GILLIE_RELAY_DATA=/data GILLIE_RELAY_HOST=0.0.0.0 GILLIE_RELAY_PORT=8750 SQLITE_TMPDIR=/data
USER 1000
VOLUME /data
EXPOSE 8750
HEALTHCHECK CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['GILLIE_RELAY_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["gillie", "relay", "serve"]
