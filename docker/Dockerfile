FROM python:3.11-slim-bookworm

# The dependencies first, so that a change to Hinomi does not install them again.
COPY requirements.txt constraints.txt /source/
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
