ARG PYTHON_IMAGE=python:3.11-slim-bookworm

# A stage of its own, so that the libraries are installed again only when their list changes.
FROM ${PYTHON_IMAGE} AS requirements
COPY pyproject.toml /
RUN python -c 'import tomllib; toml = tomllib.load(open("/pyproject.toml", "rb")); \
project = toml["project"]; print(*toml["build-system"]["requires"], *project["dependencies"], \
*project["optional-dependencies"]["anthropic"], sep="\n")' > /requirements.txt
COPY constraints.txt /

FROM ${PYTHON_IMAGE}
# ssh refuses to run for a user that has no name, and libnss-unknown names any uid.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git libnss-unknown openssh-client tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && find / -xdev -type f -perm /6000 -exec chmod a-s {} +

# The official image has no bytecode for the standard library, and a read-only root cannot keep any.
RUN python -c 'import compileall, re, sysconfig; \
compileall.compile_dir(sysconfig.get_path("stdlib"), quiet=2, rx=re.compile("/(tests?|idlelib)/"))'

COPY --from=requirements /requirements.txt /constraints.txt /opt/
RUN python -m venv /opt/verger \
    && /opt/verger/bin/pip install --no-cache-dir -r /opt/requirements.txt -c /opt/constraints.txt

ENV VERGER_HOME=/state VERGER_VAULTS=/vaults VERGER_ROOTS=/vaults VERGER_HOST=0.0.0.0
WORKDIR /vaults
ENTRYPOINT ["as-owner", "tini", "--"]

COPY . /src
RUN /opt/verger/bin/pip install --no-cache-dir --no-deps --no-build-isolation /src \
    && install /src/deploy/image/* /usr/local/bin/
