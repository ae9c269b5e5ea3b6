# In this folder: docker compose run --rm doorstep init, and then docker compose up -d
name: doorstep
services:
  doorstep:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    stop_grace_period: 1m
    # The owner of the config folder, which holds doorstep.yaml and the events.
    user: "${DOORSTEP_USER:-1000:1000}"
    volumes:
      - ./config:/config
    ports:
      # This machine only. For your whole network, set DOORSTEP_LISTEN=0.0.0.0.
      - "${DOORSTEP_LISTEN:-127.0.0.1}:8750:8750"
    environment:
      TZ: ${TZ:-UTC}
    env_file:
      - path: secrets.env
        required: false
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
