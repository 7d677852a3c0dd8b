FROM python:3.15-slim

COPY requirements.txt /tmp/spoofmap/
RUN pip install --no-cache-dir --requirement /tmp/spoofmap/requirements.txt
COPY . /tmp/spoofmap
RUN pip install --no-cache-dir --no-deps /tmp/spoofmap && rm -r /tmp/spoofmap \
    && useradd --create-home --uid 1000 spoofmap && install -d -o spoofmap /cache /corpora

USER spoofmap
WORKDIR /home/spoofmap
ENV SPOOFMAP_CACHE=/cache NUMBA_CACHE_DIR=/cache/numba
VOLUME /cache
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/_stcore/health')"]
# It answers to localhost and to IP addresses; give any other name of yours with -e SPOOFMAP_HOSTS=name.
# Inside the container every interface must answer; publish the port on loopback: -p 127.0.0.1:8501:8501.
CMD ["spoofmap", "serve", "--host", "0.0.0.0", "--allow", "/corpora", "--no-browser"]
