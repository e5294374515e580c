name: nodes-a
count: 3
price: 0.10
account: 123456789012
tiny: 0.00005
enabled: yes
disabled: false
nothing:
blank: ""
zones: [b, a, c]
mixed: [1, two, null, true, [x], {k: v}]
map: {z: 1, a: {b: c}, my-key: x, zero: 0}
text: "one\n\ntwo\n"
