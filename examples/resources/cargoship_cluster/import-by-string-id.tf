# The ID is a controller to log in to, or the path of a cargoship inventory.
import {
  to = cargoship_cluster.prod
  id = "ssh://192.0.2.11"
}
