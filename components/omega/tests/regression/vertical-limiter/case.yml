mesh: channel.nc
fields: [PseudoThickness, NormalVelocity, Temperature, Salinity, Debug2, Debug3]
tolerance: 1.0e-11
