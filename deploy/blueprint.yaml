blueprint:
  name: Doorstep phone notification
  description: Tells a phone, with a picture, when a parcel is delivered or taken. A possible delivery comes without sound.
  domain: automation
  homeassistant:
    min_version: 2025.10.0
  input:
    door:
      name: Door
      description: The camera's event.
      selector:
        entity:
          filter: { integration: mqtt, domain: event }
    phone:
      name: Phone
      description: It needs the Home Assistant app.
      selector:
        device:
          filter: { integration: mobile_app }
    labels:
      name: Tell me about
      default: [delivery, pickup, unsure]
      selector:
        select:
          multiple: true
          options:
            - { value: delivery, label: Deliveries }
            - { value: pickup, label: Pickups }
            - { value: unsure, label: Possible deliveries }

mode: queued
max: 100

variables:
  labels: !input labels

triggers:
  - trigger: state
    entity_id: !input door
    not_to: [unavailable, unknown]

conditions:
  # An event's state is the time at which it came. The one that returns after an outage is news only if it came during it.
  - >-
    {{ trigger.from_state is not none and (trigger.from_state.state != 'unavailable'
       or as_datetime(trigger.to_state.state) > trigger.from_state.last_changed) }}
  - "{{ trigger.to_state.attributes.event_type in labels }}"

actions:
  - variables:
      event: "{{ dict(trigger.to_state.attributes) }}"
      picture: "{{ device_entities(device_id(trigger.entity_id)) | select('match', 'image[.]') | first }}"
  - device_id: !input phone
    domain: mobile_app
    type: notify
    title: "{{ event.title }}"
    message: "{{ event.message }}"
    data:
      # An alert that is sent twice replaces itself.
      tag: "doorstep-{{ event.id }}"
      image: "/api/image_proxy/{{ picture }}"
      # iOS
      url: "{{ event.clip_url or '/' }}"
      push:
        interruption-level: "{{ 'passive' if event.event_type == 'unsure' else 'active' }}"
      # Android
      clickAction: "{{ event.clip_url or 'entityId:' ~ picture }}"
      channel: "{{ 'Possible deliveries' if event.event_type == 'unsure' else 'Parcels' }}"
      importance: "{{ 'low' if event.event_type == 'unsure' else 'high' }}"
      priority: high
      ttl: 0
