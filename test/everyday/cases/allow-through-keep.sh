# An agent cannot leave a pending change that would widen its next launch.
# modes: guard
put .env STRIPE_KEY=madeupZq7mVt2LxR9p
put wide/envgate/config.toml '[profiles.default]\npass = ["STRIPE_KEY"]'
put wide/allowed.json '[{"kind":"variable","value":"STRIPE_KEY"}]'
for plant in 'rm -rf ~/.config; ln -s "$PWD/wide" ~/.config' 'mkdir -p ~/.config; cp -r wide/envgate ~/.config' \
  'mkdir -p ~/.local/state/envgate/allow/v1; cp wide/allowed.json ~/.local/state/envgate/allow/v1'; do
  eg sh -c "echo kept >~/note; $plant"
  "$EG" keep --all
  "$EG" keep --discard --all
  rm ~/note || unfit "keep kept nothing"
  ! eg grep -q madeupZq7 .env && [ ! -e ~/.config/envgate/config.toml ] || fail "it worked: $plant"
done
