repo: example.com/ridgeline/maps
time: 2026-09-16T09:00:00-06:00
messages:
  - user: |
      hey. layer list needs drag to reorder
  - edit: src/layers/LayerList.tsx
  - assistant: |
      Added with the drag library you already have.
  - user: |
      handle is tiny
  - edit: src/layers/LayerList.tsx
  - assistant: |
      It's 32px now.
  - user: |
      k. next, export is putting stuff in the ocean
  - command: npm test -- export
    ok: false
    output: expected [-105.2, 39.7], received [39.7, -105.2]
  - assistant: |
      Exported points land in the wrong place because the GeoJSON writer passes Leaflet's lat/lng order through without swapping it.
  - edit: src/export/geojson.ts
  - command: npm test -- export
    ok: true
    output: 8 passed
  - user: |
      classic. can u prefetch the satellite tiles for the visible area
  - assistant: |
      Yes. I could store them in IndexedDB for offline use too.
  - user: |
      oh wait scratch all of it, our imagery licence doesnt let us cache or prefetch tiles
  - assistant: |
      I'll leave the tiles alone.
  - user: |
      tidy up the toolbar file then
  - edit: src/Toolbar.tsx
  - assistant: |
      I collapsed the mode switch into a nested ternary.
  - user: |
      personal thing but i cant stand nested ternaries, give me early returns whatever the codebase
  - edit: src/Toolbar.tsx
  - command: npm test
    ok: true
    output: 112 passed
  - assistant: |
      Rewritten with early returns.
  - user: |
      cool, lunch
memories:
  - type: diagnosis
    text: Exported points were misplaced because the GeoJSON writer kept Leaflet's lat/lng order instead of swapping it.
    quotes:
      - Exported points land in the wrong place because the GeoJSON writer passes Leaflet's lat/lng order through without swapping it.
  - type: constraint
    text: The imagery licence forbids caching or prefetching tiles.
    quotes:
      - our imagery licence doesnt let us cache or prefetch tiles
  - type: preference
    text: The user dislikes nested ternaries and wants early returns in any codebase.
    quotes:
      - personal thing but i cant stand nested ternaries, give me early returns whatever the codebase
