FROM python:3.11-slim-bookworm

# The dependencies first, so that a change to Hinomi does not install them again.
# PyPI's PyTorch brings 3 GB of CUDA. For a GPU: --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt constraints.txt /source/
RUN pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" -c /source/constraints.txt torch \
    || echo "$TORCH_INDEX cannot be reached, so PyTorch comes from PyPI."
RUN pip install --no-cache-dir -r /source/requirements.txt -c /source/constraints.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -r /source

RUN useradd --uid 10001 --create-home hinomi && install -d -o hinomi -m 700 /data
USER 10001
WORKDIR /data
ENV HINOMI_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000

ENTRYPOINT ["hinomi"]
CMD ["serve", "--host=0.0.0.0"]
