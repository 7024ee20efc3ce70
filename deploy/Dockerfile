# Untried. Add to it whatever your projects need to build.
FROM node:20-bookworm
RUN apt-get update \
  && apt-get install --yes --no-install-recommends chromium fonts-liberation \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner node /data
COPY . /opt/looksee
RUN cd /opt/looksee && npm ci
USER node
WORKDIR /home/node
ENTRYPOINT ["node", "/opt/looksee/bin/looksee.js"]
