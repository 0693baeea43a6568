- id: warrior
  state:
    progress: {level: 3}
    class: {primary: warrior}
    position: {zone: town}
    unlocks: {recipes: [0, 9]}
  currencies: {gold: 50}
  items:
    - {definition: sword, slot: hand, properties: {rune: fire}}
    - definition: bag
      slot: back
      items:
        - definition: pouch
          items: [{definition: potion, count: 5}]
- id: peasant
  state: {progress: {level: 1}, position: {zone: farm}}
