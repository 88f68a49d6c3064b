repo: git.example.com/almendro/facturacion
time: 2026-06-15T12:05:00+02:00
messages:
  - user: |
      buenas, la gestoría nos ha devuelto 14 facturas porque el total baila un céntimo. lo miras?
  - command: pytest tests/test_rechazadas.py -q --co
    ok: true
    output: 14 tests collected
  - assistant: |
      Puede que haya algún float por medio. Lo compruebo.
  - command: rg -n 'float|quantize' facturas/totales.py
    ok: true
    output: '33: cuota = (linea.base * tipo).quantize(CENT)'
  - edit: facturas/totales.py
  - command: pytest -q
    ok: true
    output: 187 passed
  - assistant: |
      No eran floats. El descuadre venía de redondear el IVA línea a línea, mientras que la gestoría lo calcula sobre la suma de bases de cada tipo. Con el cambio cuadran las 14. ¿Regenero esas facturas?
  - user: |
      ni se te ocurra, una factura emitida no se modifica jamás, se hace una rectificativa
  - assistant: |
      De acuerdo, preparo 14 rectificativas en borrador.
  - command: python manage.py rectificar --desde rechazadas.txt --borrador
    ok: true
    output: 14 borradores creados
  - user: |
      vale, no las mandes todavía que las quiero ver. total, el sftp de la gestoría solo acepta ficheros de 8 a 15 entre semana y hoy no me da tiempo
  - assistant: |
      Se quedan en borrador.
memories:
  - type: diagnosis
    text: Las facturas descuadraban un céntimo porque el IVA se redondeaba por línea y la gestoría lo calcula sobre la suma de bases de cada tipo.
    quotes:
      - El descuadre venía de redondear el IVA línea a línea, mientras que la gestoría lo calcula sobre la suma de bases de cada tipo.
  - type: constraint
    text: Una factura emitida nunca se modifica; se emite una rectificativa.
    quotes:
      - una factura emitida no se modifica jamás, se hace una rectificativa
  - type: fact
    text: El SFTP de la gestoría solo acepta ficheros de 8 a 15 entre semana.
    quotes:
      - el sftp de la gestoría solo acepta ficheros de 8 a 15 entre semana
