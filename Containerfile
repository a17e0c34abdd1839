# hamkeep as a container image; see docs/containers.md. Any base with Python 3.11 or later will do.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv /opt/hamkeep \
    && /opt/hamkeep/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM ${BASE}
COPY --from=build /opt/hamkeep /opt/hamkeep
ENV PATH=/opt/hamkeep/bin:$PATH HAMKEEP_CONFIG=/etc/hamkeep/config.yaml
# A new volume takes this mode, so that any uid can use it. Each account's folder in it is private.
RUN mkdir /etc/hamkeep && mkdir -m 1777 /var/lib/hamkeep
VOLUME /var/lib/hamkeep
USER 1000:1000
# The output is dropped as it holds subjects, which the engine would keep in its health log.
HEALTHCHECK --interval=2m --timeout=1m --start-period=5m CMD hamkeep status >/dev/null
ENTRYPOINT ["hamkeep"]
CMD ["run"]
