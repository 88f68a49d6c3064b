repo: example.com/mesalibre/api
time: 2026-06-24T12:15:00+02:00
messages:
  - user: |
      añade un campo de alergias a la reserva, y de paso renombra `pax` a `guests`
  - edit: app/schemas/booking.py
  - command: pytest -q
    ok: false
    output: FAILED tests/contract/test_v1.py::test_booking_shape
  - assistant: |
      Falla el test de contrato de v1 por el cambio de nombre. ¿Lo actualizo?
  - user: |
      uy no, olvida lo del nombre. en la v1 no se puede quitar ni renombrar ningún campo, los TPV de los restaurantes no se actualizan
  - edit: app/schemas/booking.py
  - command: pytest -q
    ok: true
    output: 64 passed
  - assistant: |
      Solo queda el campo nuevo. ¿Lo pruebo en staging con una reserva?
  - user: |
      sí pero con mi número, que staging manda SMS de verdad
  - command: ./scripts/smoke.sh staging --phone "$DEV_PHONE"
    ok: true
    output: 201 Created
  - assistant: |
      Reserva creada.
  - user: |
      me llegó, gracias
memories:
  - type: constraint
    text: En la API v1 no se puede quitar ni renombrar ningún campo, porque los TPV de los restaurantes no se actualizan.
    quotes:
      - en la v1 no se puede quitar ni renombrar ningún campo, los TPV de los restaurantes no se actualizan
  - type: fact
    text: El entorno de staging envía SMS reales.
    quotes:
      - staging manda SMS de verdad
