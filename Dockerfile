# One image for the scheduler, the workers and Flower. EXTRA=gpu takes the CUDA builds of torch
# and faiss.
FROM python:3.11-slim

ARG EXTRA=cpu
ENV PYTHONUNBUFFERED=1 FEWMARK_HOME=/var/lib/fewmark HF_HOME=/var/lib/fewmark/hub

# A layer of its own, as it is most of the image and seldom changes. PyPI's torch is the CUDA
# build; uv knows PyTorch's index of the CPU build.
RUN if [ "$EXTRA" = cpu ]; then \
      pip install --no-cache-dir uv \
      && uv pip install --no-cache --system --no-deps --torch-backend cpu torch==2.13.0; \
    fi \
    && pip install --no-cache-dir torch==2.13.0
COPY . /usr/src/fewmark
RUN pip install --no-cache-dir "/usr/src/fewmark[${EXTRA}]" \
    && useradd --uid 10001 --user-group --home-dir /var/lib/fewmark fewmark \
    && install -d -m 700 -o fewmark -g fewmark /var/lib/fewmark

USER fewmark
WORKDIR /var/lib/fewmark
ENTRYPOINT ["fewmark"]
CMD ["--help"]
