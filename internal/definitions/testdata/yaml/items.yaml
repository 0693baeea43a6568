sword: {name: Épée, price: 1200, weight: 3.5, stackable: false, released: 2026-03-04, tags: [sharp, steel], stats: {MaxHP: 10}}
potion: {name: "1984", price: 15, weight: .25, stackable: True, released: 2026-11-20}
bag: &container
  name: Bag, large
  price: 40_000
  weight: 1
  stackable: false
pouch:
  <<: *container
  name: Pouch
  price: 5
  weight: 0.1
